import { posix } from 'node:path'
import * as z from 'zod'

const inside = z
  .string()
  .min(1)
  .refine((path) => !/^([/\\]|\.\.(\/|$))/.test(posix.normalize(path)), 'expected a path inside the source folder')

export const sourceSchema = z.strictObject({
  path: z.string().min(1).describe("The folder of the source, from this tool's folder."),
  build: z.string().min(1).optional().describe('A shell command that builds it, with a network, in a copy.'),
  ship: z.array(inside).min(1).optional().describe('The files and folders that it needs to run. Default: all.'),
  bin: z
    .record(z.string().regex(/^\w[\w.+-]*$/), inside)
    .optional()
    .describe("The programs on the adapter's PATH, each a name and a shipped file."),
  ignore: z.array(z.string().min(1)).optional().describe('Patterns as in .gitignore, of what it is not built from.'),
  check: z.string().min(1).optional().describe('A shell command that succeeds when the built program starts.'),
})

export type SourceField = z.output<typeof sourceSchema>
