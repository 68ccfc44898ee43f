import { tempTree } from '../../../scenario/testing/temp-tree.ts'
import { readTaskFile } from '../read-task-file.ts'

/** Reads text as `bench.yaml` of a project that is also its own home folder. */
export async function read(yaml, { files = {}, env = {} } = {}) {
  const cwd = await tempTree({ 'bench.yaml': yaml, ...files })
  return readTaskFile('bench.yaml', { cwd, env: { HOME: cwd, ...env } })
}

/** A file with the server `s`, and one task with these lines, of which the first is line 6. */
export const withTask = (...lines) =>
  [
    'servers: { s: { type: stdio, command: serve } }',
    'scenarios:',
    '  - name: g',
    '    tasks:',
    '      - name: t',
    ...lines.map((line) => `        ${line}`),
  ].join('\n')

export const evaluatorOf = async (yaml) => (await read(withTask('prompt: p', `evaluate: ${yaml}`))).tasks[0].evaluator
