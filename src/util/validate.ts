import type * as z from 'zod'
import { LabError } from './errors.ts'

/** Parses what a user's file holds, or throws an error that names the file and each bad field. */
export function validate<T extends z.ZodType>(schema: T, value: unknown, file: string, code: string): z.output<T> {
  const result = schema.safeParse(value)
  if (result.success) return result.data
  const problems = result.error.issues.map(({ path, message }) =>
    path.length > 0 ? `field "${path.join('.')}": ${message}` : message,
  )
  throw new LabError(code, `${file}: ${problems.join('; ')}`)
}
