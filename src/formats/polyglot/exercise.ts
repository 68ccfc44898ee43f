import { existsSync, readFileSync } from 'node:fs'
import { basename, dirname, extname, join } from 'node:path'
import * as z from 'zod'
import { LabError, messageOf } from '../../util/errors.ts'
import { decodeText } from '../../util/text.ts'
import { validate } from '../../util/validate.ts'

const CONFIG = '.meta/config.json'
const EXAMPLE_MANIFEST = '.meta/Cargo-example.toml'
const INSTRUCTIONS = '.docs/instructions.md'

const path = z.string().regex(/^(?!\/|(.*\/)?\.\.(\/|$))./, "expected a path inside the exercise's folder")
const configSchema = z.object({
  blurb: z.string().default(''),
  files: z.object({ solution: z.array(path).min(1), test: z.array(path).min(1), example: z.array(path).default([]) }),
})

export interface Exercise {
  dir: string
  blurb: string
  instructions: string
  /** The files that are the agent's to write. */
  solution: string[]
  tests: string[]
  /** The example solution, by the paths that it takes in the work tree. */
  example: Map<string, string>
  exampleManifest?: string
}

export function readExercise(dir: string): Exercise {
  const config = join(dir, CONFIG)
  const read = (name: string): string | undefined =>
    existsSync(join(dir, name)) ? decodeText(readFileSync(join(dir, name))) : undefined
  const { blurb, files } = validate(configSchema, parse(read(CONFIG), config), config, 'BAD_TASK')
  for (const field of ['test', 'example'] as const) {
    const missing = files[field].find((name) => !existsSync(join(dir, name)))
    if (missing) throw new LabError('BAD_TASK', `${config}: field "files.${field}": there is no file ${missing}.`)
  }
  const own = read(INSTRUCTIONS)
  if (!own?.trim()) throw new LabError('BAD_TASK', `${join(dir, INSTRUCTIONS)} is missing or empty.`)
  const parts = [read('.docs/introduction.md'), own, read('.docs/instructions.append.md')]

  const exampleManifest = read(EXAMPLE_MANIFEST)
  const example = new Map(files.example.map((name) => [placeOf(name, files.solution), read(name) ?? '']))
  if (exampleManifest) example.set('Cargo.toml', exampleManifest)
  const instructions = parts.flatMap((part) => part?.trim() || []).join('\n\n')
  return { dir, blurb, instructions, solution: files.solution, tests: files.test, example, exampleManifest }
}

function parse(text: string | undefined, file: string): unknown {
  if (text === undefined) throw new LabError('BAD_TASK', `${file} is missing. It lists the exercise's files.`)
  try {
    return JSON.parse(text)
  } catch (error) {
    throw new LabError('BAD_TASK', `${file} is not valid JSON: ${messageOf(error)}`)
  }
}

/** `example.h` stands for the solution's one header. A file with a name of its own keeps it, beside the solution's. */
function placeOf(example: string, solution: readonly string[]): string {
  const name = basename(example)
  const alike = solution.filter((file) => extname(file) === extname(name))
  const same = /^(example|proof\.ci)\.\w+$/.test(name) ? alike[0] : alike.find((file) => basename(file) === name)
  return same ?? join(dirname(alike[0] ?? solution[0] ?? '.'), name)
}
