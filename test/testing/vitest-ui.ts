import { expect, vi } from 'vitest'

const ICONS = { checkmark: 'pass', close: 'fail', redo: 'skip', 'circle-dash': 'run' }
export const PATIENT = { timeout: 90_000 }

/** Starts `vitest --ui` in a temporary project and opens its page. A row is named by its labels: `'one > loop'`. */
export async function openUi(open, project, { args = [], env = {}, viewport = { width: 1400, height: 1400 } } = {}) {
  const server = project.vitest(['--ui', '--watch', '--open=false', '--api.host=127.0.0.1', ...args], env)
  const address = /(http:\S+__vitest__\S*)\s/
  await expect.poll(server.soFar, PATIENT).toMatch(address)
  const page = await open(address.exec(server.soFar())[1], { viewport })

  /** Each row's icon and place, from the top. The explorer reuses its rows, so that is not the document's order. */
  const rows = () =>
    page.getByTestId('explorer-item').evaluateAll((items) =>
      items
        .filter((item) => item.checkVisibility({ visibilityProperty: true }))
        .map((item) => ({
          label: item.getAttribute('aria-label'),
          icon: /i-carbon:(checkmark|close|redo|circle-dash)/.exec(item.innerHTML)?.[1],
          top: item.getBoundingClientRect().top,
        }))
        .filter(({ top }) => top > 0)
        .sort((a, b) => a.top - b.top),
    )
  const find = async (path) => {
    let rest = await rows()
    for (const label of path.split(' > ')) {
      const at = rest.findIndex((row) => row.label === label)
      rest = at < 0 ? [] : rest.slice(at)
    }
    return rest[0]
  }
  const pointAt = async (path) => {
    await expect.poll(() => find(path), PATIENT).toBeDefined()
    const { top } = await find(path)
    await page.mouse.move(170, top + 12)
    return page.locator('[data-testid="explorer-item"]:hover')
  }
  /** Where the mouse is, since the element that was there a moment ago may be another row by now. */
  const click = async (times = 1) => {
    for (let clickCount = 1; clickCount <= times; clickCount++) {
      await page.mouse.down({ clickCount })
      await page.mouse.up({ clickCount })
    }
  }
  const icon = async (path) => ICONS[(await find(path).catch(() => undefined))?.icon]

  return {
    server,
    page,
    async play(path, clicks = 1) {
      await vi.waitFor(async () => (await pointAt(path)).getByTestId('btn-run-test').hover({ timeout: 5000 }), PATIENT)
      await click(clicks)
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
      await (await pointAt(path)).waitFor()
      await click()
      const text = () => page.getByTestId('file-detail').innerText()
      await expect.poll(text, PATIENT).toMatch(expected)
      return text()
    },
    says: (expected) => expect.poll(() => page.locator('#agent-lab-says').innerText(), PATIENT).toMatch(expected),
  }
}
