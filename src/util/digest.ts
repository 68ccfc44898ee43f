import { createHash } from 'node:crypto'

/** A short name for a value, which changes when its JSON does. */
export function digest(value: unknown): string {
  return createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 16)
}
