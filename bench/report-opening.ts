import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { type Browser, chromium } from 'playwright-core'
import { renderHtmlReport } from '../reporters/html/report.ts'
import { executablePath } from '../src/testing/chromium.ts'
import { storeBenchmark } from '../src/testing/stored-benchmark.ts'
import { type Figure, median } from './figure.ts'

const PAIRS = 10
const SIZES = [100, 5000]
const ROUNDS = 7

/** By the page's own clock: from the start of navigation to the frame after the one that drew the grid. */
async function openingMs(browser: Browser, file: string, cases: number): Promise<number> {
  await using page = await browser.newPage()
  await page.addInitScript(`
    window.drawn = new Promise((resolve) => {
      const look = () => requestAnimationFrame(document.querySelector('.cell') ? () => resolve(performance.now()) : look)
      look()
    })`)
  await page.goto(pathToFileURL(file).href)
  const ms = await page.evaluate<number>('window.drawn')
  await page.getByText(`${PAIRS} pairs × ${cases / PAIRS} scenarios`).waitFor()
  return ms
}

export async function openingFigure(dir: string): Promise<Figure> {
  if (!executablePath) throw new Error('This benchmark needs chromium on PATH.')
  const fileOf = (cases: number): string => join(dir, `${cases}.html`)
  for (const cases of SIZES) {
    const results = await storeBenchmark(join(dir, `traced-${cases}`), cases / PAIRS)
    await writeFile(fileOf(cases), await renderHtmlReport({ results }))
  }
  await using browser = await chromium.launch({ executablePath })
  const times = SIZES.map((): number[] => [])
  for (let round = 0; round < ROUNDS; round++) {
    for (const [at, cases] of SIZES.entries()) times[at]?.push(await openingMs(browser, fileOf(cases), cases))
  }
  const [small = 0, large = 0] = times.map(median).map(Math.round)
  return {
    name: 'opening the HTML report of 5,000 cases against 100',
    ratio: large / small,
    target: 3,
    detail: `${large} ms against ${small} ms`,
  }
}
