import { type Browser, chromium } from 'playwright-core'
import { afterAll, beforeAll, beforeEach, describe, it, onTestFinished } from 'vitest'
import { executablePath } from '../../src/testing/chromium.ts'

/**
 * `describe`, for tests that need Chromium. Without one the suite is skipped with the reason, or fails in CI.
 * `open(url, options)` gives a page; its `problems` are its errors and every request that it made to another origin.
 */
export function describeWithBrowser(name, tests) {
  describe(name, () => {
    if (!executablePath) {
      const reason = 'there is no chromium on PATH'
      beforeEach(({ skip }) => skip(!process.env.CI, reason))
      it('needs a browser', () => {
        throw new Error(`CI must run the browser tests, but ${reason}.`)
      })
      return
    }
    let browser: Browser
    beforeAll(async () => {
      browser = await chromium.launch({ executablePath, timeout: 120_000 })
    })
    afterAll(() => browser?.close())
    tests(async (url, options = {}) => {
      const page = await browser.newPage(options)
      onTestFinished(() => page.close())
      page.setDefaultTimeout(60_000)
      const problems = []
      page.on('pageerror', (error) => problems.push(error.message))
      page.on('console', (message) => message.type() === 'error' && problems.push(message.text()))
      await page.route(
        ({ protocol, origin }) => protocol !== 'file:' && origin !== new URL(url).origin,
        (route) => {
          problems.push(`requested ${route.request().url()}`)
          return route.abort()
        },
      )
      await page.goto(url)
      return Object.assign(page, { problems })
    })
  })
}
