import { readFileSync } from 'node:fs'
import { expect, it } from 'vitest'
import { startFakeUpstream } from '../src/testing/fake-upstream.ts'
import { labConfig, tempProject } from '../src/testing/temp-project.ts'
import { describeWithBrowser } from './testing/browser.ts'
import { loopAgent, SOLVE, scenario, shellTool, verdicts } from './testing/stand-ins.ts'

const PATIENT = { timeout: 90_000 }
const COMMAND = `echo '<b>wrong</b>' | tee out.txt`

const files = {
  'vitest.config.ts': labConfig().replace(
    'projects: [',
    "projects: [{ test: { name: 'own', include: ['own.test.ts'] } }, ",
  ),
  'own.test.ts': `import { it } from 'vitest'\nit('adds', () => {})`,
  ...scenario('one'),
  ...scenario('two'),
  ...shellTool('right', SOLVE),
  ...loopAgent(),
  'tools/loop/adapter.sh': String.raw`node "$LAB_TOOL/agent.mjs"; printf '\033[31mout of ideas\033[0m\n' >&2`,
}

const wrongModel = () =>
  startFakeUpstream(({ body }) =>
    body.messages.length === 1 ? { calls: [{ name: 'bash', args: { command: COMMAND } }] } : { text: 'All done.' },
  )

describeWithBrowser('the Vitest UI', (open) => {
  it('lists the cases, runs only those that are clicked, and explains a failure', { timeout: 300_000 }, async () => {
    await using upstream = await wrongModel()
    const project = tempProject(files)
    const env = { LAB_UPSTREAM: upstream.url, LAB_MODEL: 'm', LAB_ATTEMPTS: '2' }
    const server = project.vitest(['--ui', '--watch', '--open=false', '--api.host=127.0.0.1'], env)
    const address = /(http:\S+__vitest__\S*)\s/
    await expect.poll(server.soFar, PATIENT).toMatch(address)
    const page = await open(address.exec(server.soFar())[1], { viewport: { width: 1400, height: 1400 } })
    // The explorer reuses its rows, so their order on the screen is not that of the document.
    const rows = page.getByTestId('explorer-item')
    const row = async (name, nth = 0) => {
      const named = rows.and(page.getByLabel(name, { exact: true })).filter({ visible: true })
      await named.nth(nth).waitFor()
      const placed = await Promise.all(
        (await named.all()).map(async (each) => ({ each, ...(await each.boundingBox()) })),
      )
      return placed.filter(({ y }) => y > 0).sort((a, b) => a.y - b.y)[nth].each
    }
    const run = async (name, nth = 0) => {
      const found = await row(name, nth)
      await found.hover()
      await found.getByTestId('btn-run-test').click()
    }

    await row('two')
    await page.reload()
    await row('own.test.ts')
    await row('loop passes', 1)
    await row('right passes', 1)
    await page.getByText('RUNNING (0)').waitFor()
    expect(project.exists('.lab/loop')).toBe(false)

    await run('loop passes', 0)
    await expect.poll(server.soFar, PATIENT).toContain('Failed Tests')
    await (await row('loop passes', 0)).click()
    const picture = page.getByRole('note').locator('img')
    await picture.waitFor()
    const [failed, ...others] = await project.results()
    expect(verdicts([failed, ...others])).toEqual(['loop/one: failed'])
    const shown = await page.getByTestId('file-detail').innerText()
    expect(shown).toMatch(/Expected: "done"\s+Received: "<b>wrong<\/b>"/)
    expect(shown).toMatch(/#1 bash: echo '<b>wrong<\/b>' \| tee out.txt\s+-> <b>wrong<\/b>\s+#2 said: All done\./)
    expect(shown).toMatch(/The end of stderr:\s+out of ideas\n/)
    expect(shown).toContain(`Trace: ${failed.dir}/attempt-2/trace`)
    await expect.poll(() => picture.evaluate((image) => image.naturalWidth), PATIENT).toBe(640)
    const download = async (name) => {
      const link = page.getByRole('note').filter({ hasText: name }).getByText('Download')
      const [file] = await Promise.all([page.waitForEvent('download'), link.click()])
      return readFileSync(await file.path(), 'utf8')
    }
    expect(await download('Transcript')).toContain(`│ command: ${COMMAND}`)
    expect(await download('Diff')).toContain('\n+<b>wrong</b>\n')

    // The watcher reports changes in order, so the lab would have been rerun by the time that the other file has.
    project.write({ 'scenarios/one/scenario.ts': `${files['scenarios/one/scenario.ts']}\n` })
    project.write({ 'own.test.ts': `${files['own.test.ts']}\n` })
    await expect.poll(server.soFar, PATIENT).toMatch(/own.test.ts \(1 test\)[\s\S]*for file changes/)
    await run('right', 1)
    await expect
      .poll(async () => verdicts(await project.results()), PATIENT)
      .toEqual(['loop/one: failed', 'right/two: passed'])
  })
})

it('refuses --ui outside a terminal, where it would run every case', async () => {
  const project = tempProject(files)
  const { exitCode, output } = await project.vitest(['--ui', '--open=false', '--api.host=127.0.0.1'])
  expect(output).toContain('Add --watch')
  expect(exitCode).toBe(1)
  expect(await project.results()).toEqual([])
})

it('explains only the deciding attempt in a terminal, and lists no attachment there', async () => {
  await using upstream = await wrongModel()
  const project = tempProject(files)
  const { output } = await project.vitest(['run', '-t', 'one.*loop'], { LAB_UPSTREAM: upstream.url, LAB_MODEL: 'm' })
  expect(output.match(/Trace: \S+attempt-\d/g).map((line) => line.at(-1))).toEqual(['1', '2', '3'])
  expect(output.match(/The end of stderr/g)).toHaveLength(1)
  expect(output).not.toMatch(/↳|Timeline|src\/run\//)
})
