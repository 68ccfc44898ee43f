import { readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { startFakeUpstream } from '../../src/testing/fake-upstream.ts'
import { labConfig, tempProject } from '../../src/testing/temp-project.ts'
import { loopAgent, SOLVE, scenario, shellTool, verdicts } from './stand-ins.ts'
import { openUi, PATIENT } from './vitest-ui.ts'

const COMMAND = `echo '<b>wrong</b>' | tee out.txt`
const SLOW = { timeout: 300_000 }
const PASSED = 'The test has passed'

export const UI_FILES = {
  ...scenario('one'),
  ...scenario('two'),
  ...shellTool('right', SOLVE),
  ...loopAgent(),
  'tools/loop/adapter.sh': String.raw`node "$LAB_TOOL/agent.mjs"; printf '\033[31mout of ideas\033[0m\n' >&2`,
}

/** Each of its calls costs a dollar at `PRICE`. */
export const wrongModel = (command = COMMAND) =>
  startFakeUpstream(({ body }) => ({
    ...(body.messages.length === 1 ? { calls: [{ name: 'bash', args: { command } }] } : { text: 'All done.' }),
    usage: { prompt_tokens: 1000, completion_tokens: 0, total_tokens: 1000 },
  }))
const PRICE = 'input=1000,output=0'

/** What a person sees in the Vitest UI. `installed` is for `tempProject`. */
export function uiSuite(open, installed = undefined) {
  const projectOf = (files) => tempProject({ ...UI_FILES, ...files }, { installed })
  const stored = async (project) => verdicts(await project.results())

  it('runs only what is clicked, explains a failure, and keeps each verdict', SLOW, async () => {
    await using upstream = await wrongModel()
    const own = "projects: [{ test: { name: 'own', include: ['own.test.ts'] } }, "
    const project = projectOf({
      'vitest.config.ts': labConfig({}, installed).replace('projects: [', own),
      'own.test.ts': `import { it } from 'vitest'\nit('adds', () => {})`,
    })
    const ui = await openUi(open, project, { env: { LAB_UPSTREAM: upstream.url, LAB_MODEL: 'm', LAB_ATTEMPTS: '2' } })
    const { page } = ui
    await ui.shows({ one: 'skip', 'two > right passes': 'skip', 'own.test.ts': 'skip' })
    expect(await ui.read('one > loop passes', /Not run/)).not.toContain(PASSED)
    expect(project.exists('.lab/loop')).toBe(false)

    await ui.play('one > loop passes')
    await ui.shows({ one: 'fail', 'one > loop passes': 'fail', 'one > right passes': 'skip' })
    await ui.play('two > right')
    await ui.shows({ one: 'fail', 'one > loop passes': 'fail', 'two > right passes': 'pass' })
    await ui.read('two > right passes', PASSED)
    await page.reload()

    const shown = await ui.read('one > loop passes', /Attempt 2.*Steps:.*Attempt 1/s)
    const [failed] = await project.results()
    expect(shown).toMatch(/Expected: "done"\s+Received: "<b>wrong<\/b>"/)
    expect(shown).toMatch(/#1 bash: echo '<b>wrong<\/b>' \| tee out.txt\s+-> <b>wrong<\/b>\s+#2 said: All done\./)
    expect(shown).toMatch(/\+\+\+ b\/out\.txt\n.*\n *\+<b>wrong<\/b>\n/)
    expect(shown).toMatch(/The end of stderr:\s+out of ideas\n/)
    expect(shown).toContain(`Trace: ${failed.dir}/attempt-2/trace`)
    const frames = await page.getByTestId('stack').allInnerTexts()
    expect(frames).toEqual(Array(2).fill(expect.stringContaining('scenarios/one/scenario.ts')))
    const picture = page.getByRole('note').locator('img')
    await expect.poll(() => picture.evaluate((image) => image.naturalWidth), PATIENT).toBe(640)
    const link = page.getByRole('note').filter({ hasText: 'Transcript' }).getByText('Download')
    const [file] = await Promise.all([page.waitForEvent('download'), link.click()])
    expect(readFileSync(await file.path(), 'utf8')).toContain(`│ command: ${COMMAND}`)

    // The watcher reports changes in order, so the lab would have been rerun by the time that the other file has.
    project.write({ 'scenarios/one/scenario.ts': `${UI_FILES['scenarios/one/scenario.ts']}\n` })
    project.write({ 'own.test.ts': `${project.read('own.test.ts')}\n` })
    await ui.shows({ 'own.test.ts': 'pass', one: 'fail' })
    expect(await stored(project)).toEqual(['loop/one: failed', 'right/two: passed'])
  })

  it('says why a case was skipped, that one changed no file, and that one is running', SLOW, async () => {
    const project = projectOf({
      ...shellTool('picky', SOLVE, { package: { registry: 'npm', name: 'picky', version: '1.0.0', node: '>=99' } }),
      ...shellTool('held', 'until [ -e "$GO" ]; do sleep 0.1; done'),
    })
    project.write({ 'tools/held/tool.json': JSON.stringify({ env: { GO: join(project.dir, 'go') } }) })
    const ui = await openUi(open, project, { env: { LAB_TOOLS: 'picky,none,held', LAB_ATTEMPTS: '1' } })
    await ui.play('one')
    await ui.shows({ 'one > picky': 'skip', 'one > none': 'fail', 'one > held': 'run' })
    expect(await ui.read('one > picky passes', /Skipped: picky needs Node >=99/)).not.toContain(PASSED)
    expect(await ui.read('one > held passes', /Running/)).not.toContain(PASSED)
    await ui.read('one > none passes', /changed no file.*Timeline/s)

    await ui.play('one > held')
    await ui.says('running or waiting already')
    await ui.play('two > picky')
    await ui.read('two > picky passes', /Waiting/)
    project.write({ go: '' })
    await ui.read('two > picky passes', /Skipped/)
    await ui.shows({ two: 'skip', 'one > held': 'fail' })
    expect(await stored(project)).toEqual([
      'held/one: failed',
      'none/one: failed',
      'picky/one: skipped',
      'picky/two: skipped',
    ])
  })

  it('runs the case that was meant after scenarios come and go, and only the cases in view', SLOW, async () => {
    const project = projectOf()
    const ui = await openUi(open, project, { env: { LAB_TOOLS: 'right,none', LAB_ATTEMPTS: '1' } })
    await ui.shows({ two: 'skip' })
    project.write(scenario('added'))
    await ui.play('one > right')
    await ui.shows({ added: 'skip', one: 'pass', two: 'skip' })
    rmSync(join(project.dir, 'scenarios/added'), { recursive: true })
    await ui.play('two > none')
    await ui.shows({ added: undefined, one: 'pass', two: 'fail' })
    expect(await stored(project)).toEqual(['none/two: failed', 'right/one: passed'])

    await ui.page.getByPlaceholder('Search').fill('RIGHT')
    await ui.shows({ 'two > none': undefined })
    await ui.page.getByTestId('btn-run-all').click()
    await ui.shows({ 'two > right': 'pass' })
    await ui.page.getByPlaceholder('Search').fill('')
    await ui.page.getByText('Fail', { exact: true }).first().click()
    await ui.page.getByTestId('btn-run-all').click()
    await expect.poll(async () => (await stored(project)).length, PATIENT).toBeGreaterThan(4)
    await ui.page.getByText('Fail', { exact: true }).first().click()
    await ui.shows({ one: 'pass', 'one > none': 'skip', two: 'fail' })
    expect(await stored(project)).toEqual([
      ...Array(2).fill('none/two: failed'),
      ...Array(2).fill('right/one: passed'),
      'right/two: passed',
    ])
  })

  it('with a filter, reruns its cases of a scenario that is saved', SLOW, async () => {
    const project = projectOf()
    const ui = await openUi(open, project, { args: ['-t', 'right'], env: { LAB_ATTEMPTS: '1' } })
    await ui.shows({ one: 'pass', two: 'pass' })
    project.write(scenario('one', { check: "await expect(attempt).toHaveFile('other.txt')" }))
    await ui.shows({ one: 'fail', two: 'pass' })
    await ui.play('two > loop')
    await ui.read('two > loop passes', /Not run: The filter/)
    expect(await stored(project)).toEqual(['right/one: failed', 'right/one: passed', 'right/two: passed'])
  })

  it('holds one budget over all its runs', SLOW, async () => {
    await using upstream = await wrongModel()
    const project = projectOf()
    const env = { LAB_UPSTREAM: upstream.url, LAB_MODEL: 'm', LAB_ATTEMPTS: '1', LAB_PRICE: PRICE, LAB_BUDGET: '3' }
    const ui = await openUi(open, project, { env })
    await ui.play('one > loop')
    await ui.shows({ one: 'fail' })
    await ui.play('two > loop')
    await ui.read('two > loop passes', /errored \(budget\)/)
    await ui.play('one > loop')
    await ui.read('one > loop passes', /Not run: .*spent \$3.*LAB_BUDGET/)
    await ui.says('LAB_BUDGET')
    expect(upstream.requests).toHaveLength(3)
  })

  it('runs a double click once, and on SIGINT stores what the running case spent', SLOW, async () => {
    await using upstream = await wrongModel('sleep 600')
    const project = projectOf()
    const ui = await openUi(open, project, { env: { LAB_UPSTREAM: upstream.url, LAB_MODEL: 'm', LAB_PRICE: PRICE } })
    await ui.play('one > loop', 2)
    // It would show as waiting if the second click had queued it again.
    await ui.read('one > loop passes', /Running/)
    await ui.play('two > loop')
    await expect
      .poll(() => project.exists('.lab') && project.filesHolding('"prompt_tokens"').length, PATIENT)
      .toBeTruthy()
    ui.server.child.kill('SIGINT')
    expect((await ui.server).exitCode).toBe(130)
    expect(await project.results()).toMatchObject([
      { scenario: 'one', ending: 'cancelled', totals: { cost: { usd: 1 } } },
    ])
  })

  it('names the tool that was meant, on the page and in the terminal', SLOW, async () => {
    const ui = await openUi(open, projectOf(), { env: { LAB_TOOLS: 'codx' } })
    await ui.says('Did you mean "codex"?')
    await ui.page.reload()
    await ui.says('Did you mean "codex"?')
    await expect.poll(ui.server.soFar, PATIENT).toContain('Did you mean "codex"?')
  })
}
