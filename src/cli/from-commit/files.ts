import type { Change } from './change.ts'
import { quoted, solutionScript } from './solution.ts'
import type { Split } from './split.ts'
import { patternsLike } from './test-patterns.ts'

export interface Draft {
  change: Change
  split: Split
  /** As the scenario names the repository. */
  url: string
  test: string
  timeoutSeconds: number
  isTest(path: string): boolean
  environment?: { image?: string; setup?: string }
}

const TRAILER = /^[\w-]+-by:.*\n?|^Change-Id:.*\n?/gim
/** Lists the agent's tests for the checker's shell. */
const ADDED = '.added-tests'
const literal = (value: unknown): string => JSON.stringify(value)

/** The files of a scenario's folder. */
export function scenarioFiles(draft: Draft): Record<string, string | Buffer> {
  const { change, isTest } = draft
  const { tests, fix } = draft.split
  const hidden = tests.flatMap(({ path, after }) => (after ? { path, bytes: after.bytes } : []))
  const changed = new Set(change.files.map(({ path }) => path))
  const restored = change.paths.filter((path) => isTest(path) && !changed.has(path))
  const removed = tests.flatMap(({ path, after }) => (after ? [] : quoted(`./${path}`)))
  const paths = hidden.map(({ path }) => path)
  const patterns = patternsLike([...paths, ...restored], isTest)
  const prompt = change.message.replace(TRAILER, '').replaceAll('---PROMPT---', 'PROMPT').trim() || 'Fix the bug.'
  return {
    'prompt.txt': `${prompt}\n`,
    'solution.sh': solutionScript(fix),
    'tests.json': `${JSON.stringify({ hidden: paths, restored, patterns }, null, 2)}\n`,
    // The ending keeps a project's own test runner away from them.
    ...Object.fromEntries(hidden.map(({ path, bytes }) => [`hidden/${path}.hidden`, bytes])),
    'scenario.ts': scenarioModule(draft, prompt, removed),
  }
}

function scenarioModule(draft: Draft, prompt: string, removed: string[]): string {
  const { change, url, test, timeoutSeconds, environment } = draft
  const clearing = `while IFS= read -rd '' path; do [ -L "$path" ] || rm -f "$path"; done < ${ADDED}`
  const command = `${clearing}\nrm -f ${[ADDED, ...removed].join(' ')}\n${test}`
  const fields = Object.entries(environment ?? {}).flatMap(([key, value]) =>
    value ? `    ${key}: ${literal(value)},\n` : [],
  )
  return `import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'

const INSTALLED = /(^|\\/)(node_modules|site-packages|vendor)\\//
const own = (path: string) => readFileSync(join(fileURLToPath(import.meta.url), '..', path))

export default defineScenario({
  description: ${literal(prompt.split(/\r?\n/)[0])},
  repo: { url: ${literal(url)}, commit: ${literal(change.parent)} },
${fields.length > 0 ? `  environment: {\n${fields.join('')}  },\n` : ''}  limits: { maxTurns: 50 },
  async check(attempt) {
    // The commit's tests arrive only now, and the older ones are put back as they were.
    const { hidden, restored, patterns } = JSON.parse(own('tests.json').toString())
    const files: Record<string, Uint8Array> = {}
    for (const path of restored) files[path] = await attempt.start.bytes(path)
    for (const path of hidden) files[path] = own(\`hidden/\${path}.hidden\`)
    // The agent's own tests could clash with these, so they are taken out. What it installed or built anew stays.
    const likeTests = patterns.map((pattern: string) => new RegExp(pattern))
    let added = ''
    for (const path of await attempt.work.files()) {
      if (path in files || INSTALLED.test(path) || !likeTests.some((like: RegExp) => like.test(path))) continue
      const isInSources = await attempt.start.exists(path.includes('/') ? path.replace(/\\/.*/s, '') : '.')
      if (isInSources && !(await attempt.start.exists(path))) added += \`./\${path}\\0\`
    }
    files[${literal(ADDED)}] = Buffer.from(added)
    const command = ${literal(command)}
    await expect(attempt).toPassCommand(command, { files, timeoutSeconds: ${timeoutSeconds}, title: ${literal(`\`${test}\``)} })
  },
})
`
}
