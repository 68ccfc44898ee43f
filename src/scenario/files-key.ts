import { createHash } from 'node:crypto'
import { join } from 'node:path'
import { digest } from '../util/digest.ts'
import { digestPath } from '../util/digest-path.ts'

/** A name for a scenario's starting files, from what they are made of. */
export function filesKeyOf(
  fixtures: string | undefined,
  generated: Record<string, string | Uint8Array>,
  repo: unknown,
): string {
  const made = Object.entries(generated).map(([name, data]) => [name, createHash('sha256').update(data).digest('hex')])
  // A repository's index says which of the fixtures are tracked.
  const given = fixtures && [digestPath(fixtures, { asTree: true }), digestPath(join(fixtures, '.git', 'index'))]
  return digest([given, made, repo])
}
