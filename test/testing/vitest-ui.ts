import { expect, vi } from 'vitest'

const ICONS = { checkmark: 'pass', close: 'fail', redo: 'skip', 'circle-dash': 'run' }
export const PATIENT = { timeout: 90_000 }

/**
 * Runs in the page, so that a row is found and clicked in one step: the list moves by a row as the page settles, and
 * the explorer reuses its elements for other rows.
 */
function actOnRow(items, { path, action }) {
  const topOf = (item) => item.getBoundingClientRect().top
  let rest = items
    .filter((item) => item.checkVisibility({ visibilityProperty: true }) && topOf(item) > 0)
    .sort((a, b) => topOf(a) - topOf(b))
  for (const label of path.split(' > ')) {
    const at = rest.findIndex((item) => item.getAttribute('aria-label') === label)
    if (at < 0) return undefined
    rest = rest.slice(at)
  }
  const [row] = rest
  if (action === 'select') row.click()
  if (action === 'play') row.querySelector('[data-testid="btn-run-test"]').click()
  return { icon: /i-carbon:(checkmark|close|redo|circle-dash)/.exec(row.innerHTML)?.[1], top: topOf(row) }
}

/** Starts `vitest --ui` in a temporary project and opens its page. A row is named by its labels: `'one > loop'`. */
export async function openUi(open, project, { args = [], env = {}, viewport = { width: 1400, height: 1400 } } = {}) {
  const server = project.vitest(['--ui', '--watch', '--open=false', '--api.host=127.0.0.1', ...args], env)
  const address = /(http:\S+__vitest__\S*)\s/
  await expect.poll(server.soFar, PATIENT).toMatch(address)
  const page = await open(address.exec(server.soFar())[1], { viewport })

  const onRow = (path, action) => page.getByTestId('explorer-item').evaluateAll(actOnRow, { path, action })
  const icon = async (path) => ICONS[(await onRow(path).catch(() => undefined))?.icon]
  const act = (path, action) => vi.waitFor(async () => expect(await onRow(path, action)).toBeDefined(), PATIENT)

  return {
    server,
    page,
    async play(path, clicks = 1) {
      // The button has to be one that a mouse can reach.
      await vi.waitFor(async () => {
        await page.mouse.move(170, (await onRow(path)).top + 12)
        await page.locator('[data-testid="explorer-item"]:hover').getByTestId('btn-run-test').hover({ timeout: 5000 })
      }, PATIENT)
      for (let click = 0; click < clicks; click++) await act(path, 'play')
    },
    /** Waits until these rows have these icons. Undefined is a row that is not there. */
    shows: (icons) =>
      expect
        .poll(
          async () =>
            Object.fromEntries(await Promise.all(Object.keys(icons).map(async (path) => [path, await icon(path)]))),
          PATIENT,
        )
        .toEqual(icons),
    /** Selects a case, waits until its panel matches, and gives the panel's text. */
    async read(path, expected) {
      await act(path, 'select')
      const text = () => page.getByTestId('file-detail').innerText()
      await expect.poll(text, PATIENT).toMatch(expected)
      return text()
    },
    says: (expected) => expect.poll(() => page.locator('#agent-lab-says').innerText(), PATIENT).toMatch(expected),
  }
}
