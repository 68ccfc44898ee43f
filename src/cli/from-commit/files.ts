import { LabError } from '../../util/errors.ts'
import type { Change, FileChange } from './change.ts'
import { quoted, solutionScript } from './solution.ts'

export interface Draft {
  change: Change
  /** As the scenario names the repository. */
  url: string
  test: string
  timeoutSeconds: number
  isTest(path: string): boolean
  environment?: { image?: string; setup?: string }
}

const TRAILER = /^[\w-]+-by:.*\n?|^Change-Id:.*\n?/gim
const literal = (value: unknown): string => JSON.stringify(value)

/** The files of a scenario's folder. */
export function scenarioFiles(draft: Draft): Record<string, string | Buffer> {
  const { change, isTest } = draft
  // A checker lays in plain files only.
  const isHidden = ({ path, after }: FileChange): boolean => isTest(path) && after?.kind !== 'link'
  const [tests, fix] = [change.files.filter(isHidden), change.files.filter((file) => !isHidden(file))]
  const hidden = tests.flatMap(({ path, after }) => (after ? { path, bytes: after.bytes } : []))
  if (hidden.length === 0 || fix.length === 0) {
    const shown = change.files.slice(0, 10).map(({ path }) => path)
    const cause = hidden.length === 0 ? 'adds or changes no test' : 'changes nothing but tests'
    const fixes = 'Choose a commit with a fix and its test, or say which files are tests with --tests.'
    throw new LabError('BAD_COMMIT', `The commit ${cause} (its files: ${shown.join(', ') || 'none'}). ${fixes}`)
  }
  const changed = new Set(change.files.map(({ path }) => path))
  const restored = change.paths.filter((path) => isTest(path) && !changed.has(path))
  const removed = tests.flatMap(({ path, after }) => (after ? [] : quoted(`./${path}`)))
  const prompt = change.message.replace(TRAILER, '').replaceAll('---PROMPT---', 'PROMPT').trim() || 'Fix the bug.'
  return {
    'prompt.txt': `${prompt}\n`,
    'solution.sh': solutionScript(fix),
    'tests.json': `${JSON.stringify({ hidden: hidden.map(({ path }) => path), restored }, null, 2)}\n`,
    // The ending keeps a project's own test runner away from them.
    ...Object.fromEntries(hidden.map(({ path, bytes }) => [`hidden/${path}.hidden`, bytes])),
    'scenario.ts': scenarioModule(draft, prompt, removed),
  }
}

function scenarioModule(draft: Draft, prompt: string, removed: string[]): string {
  const { change, url, test, timeoutSeconds, environment } = draft
  const command = removed.length > 0 ? `rm -f ${removed.join(' ')}\n${test}` : test
  const fields = Object.entries(environment ?? {}).flatMap(([key, value]) =>
    value ? `    ${key}: ${literal(value)},\n` : [],
  )
  return `import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'

const own = (path: string) => readFileSync(join(fileURLToPath(import.meta.url), '..', path))

export default defineScenario({
  description: ${literal(prompt.split(/\r?\n/)[0])},
  repo: { url: ${literal(url)}, commit: ${literal(change.parent)} },
${fields.length > 0 ? `  environment: {\n${fields.join('')}  },\n` : ''}  limits: { maxTurns: 50 },
  async check(attempt) {
    // The commit's tests arrive only now, and the older ones are put back as they were.
    const { hidden, restored } = JSON.parse(own('tests.json').toString())
    const files: Record<string, Uint8Array> = {}
    for (const path of restored) files[path] = await attempt.start.bytes(path)
    for (const path of hidden) files[path] = own(\`hidden/\${path}.hidden\`)
    await expect(attempt).toPassCommand(${literal(command)}, { files, timeoutSeconds: ${timeoutSeconds}, title: ${literal(`\`${test}\``)} })
  },
})
`
}
