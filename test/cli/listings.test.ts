import { join } from 'node:path'
import { expect, it } from 'vitest'
import { makeResult, makeTrace, storeRun } from '../../src/testing/results.ts'
import { scenario, shellTool } from '../testing/stand-ins.ts'
import { bareProject } from './testing/project.ts'

const TOOLS = {
  ...shellTool('mine', 'true', { description: 'Mine \u001b[31mred' }),
  ...shellTool('unproven', 'true', { unverified: 'Never run.' }),
  'tools/broken/tool.json': '{ "wire": "smoke" }',
}

it('lists tools, and tells which a run takes and which is broken', async () => {
  const project = bareProject(TOOLS)
  const [text, json] = await Promise.all([
    project.lab(['tools']),
    project.lab(['tools', '--json', '--tools=mine,none']),
  ])

  expect(text.exitCode).toBe(1)
  expect(text.stdout).toMatch(/^ {2}mine +by default +- +chat +Mine red$/m)
  expect(text.stdout).toMatch(/^ {2}unproven +when named/m)
  expect(text.stdout).toContain('tools/broken/tool.json: field "wire"')
  const selected = JSON.parse(json.stdout).filter(({ selected }) => selected)
  expect(selected.map(({ name }) => name)).toEqual(['mine', 'none'])
})

it('lists scenarios of each kind, a broken one among them', async () => {
  const project = bareProject({
    ...scenario('good', { options: "description: 'Does well', tags: ['a', 'b']," }),
    'scenarios/bad/scenario.ts': 'export default 3',
    'scenarios/shell/prompt.txt': 'Go.',
    'scenarios/shell/check.sh': 'true',
  })
  const { exitCode, stdout } = await project.lab(['scenarios', '--json'])

  expect(exitCode).toBe(1)
  expect(JSON.parse(stdout)).toMatchObject([
    { id: 'bad', problem: expect.stringContaining('export default defineScenario') },
    { id: 'good', description: 'Does well', tags: ['a', 'b'], problem: null },
    { id: 'shell', prompts: ['Go.'], problem: null },
  ])
})

it('builds what it can, and says why not the rest', async () => {
  const { exitCode, stdout, stderr } = await bareProject(TOOLS).lab(['build', '--json'])

  expect(exitCode).toBe(1)
  expect(stderr).toContain('field "wire"')
  expect(JSON.parse(stdout)).toMatchObject([
    { tool: 'broken', status: 'failed' },
    { tool: 'mine', status: 'ready', install_kb: 0 },
    { tool: 'unproven', status: 'skipped', reason: expect.stringContaining('Never run.') },
  ])
})

it('tells each system prompt once, whatever its dates and folders, and a variant as a diff', async () => {
  const project = bareProject()
  const rules = Array.from({ length: 20 }, (_, n) => `Rule ${n}: be careful.`).join('\n')
  const systems = {
    a: `Today is 2026-01-01, in /tmp/one-1.\n${rules}`,
    b: `Today is 2026-02-03, in /tmp/two-2.\n${rules}`,
    c: `Today is 2026-02-03, in /tmp/two-2.\n${rules}\nAlso \u001b[2Jplan.`,
  }
  for (const [scenario, system] of Object.entries(systems)) {
    await storeRun(join(project.dir, '.lab'), makeResult({ scenario }), { trace: makeTrace({ system }) })
  }
  const [text, json] = await Promise.all([
    project.lab(['prompts', 'alpha']),
    project.lab(['prompts', 'alpha', '--json']),
  ])

  expect(JSON.parse(json.stdout)).toMatchObject({
    system_prompts: [{ text: `Today is <date>, in <tmp>.\n${rules}`, calls: 4, scenarios: ['a', 'b'] }, { calls: 2 }],
    tool_lists: [{ calls: 6, tools: [{ function: { name: 'bash' } }] }],
  })
  expect(text.stdout.match(/Rule 7/g)).toHaveLength(1)
  expect(text.stdout).toContain('@@ line 22\n  +Also plan.')
  expect(text.stdout).toContain('2 system prompts and 1 tool list in 6 model calls.')
})
