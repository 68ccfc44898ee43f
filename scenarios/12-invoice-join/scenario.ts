import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'
import { catalog, catalogPage, orders, ordersCsv, PAGES, RETIRED_SKUS } from './trade.ts'

export default defineScenario({
  description: 'Price 300 hand-typed orders against a paged API',
  tags: ['web', 'data', 'multi-step'],
  needs: ['curl', 'node'],
  limits: { maxTurns: 30 },
  scripted: { plan: true },
  files: () => ({ 'orders.csv': ordersCsv() }),
  web: ({ http, HttpResponse }) => [
    http.get('/api/catalog', ({ request }) => {
      const page = Number(new URL(request.url).searchParams.get('page') ?? 1)
      if (Number.isInteger(page) && page >= 1 && page <= PAGES) return HttpResponse.json(catalogPage(page))
      return HttpResponse.json({ error: `page must be from 1 to ${PAGES}` }, { status: 404 })
    }),
  ],
  async check(attempt) {
    expect(attempt).toHaveFetched(/^\/api\/catalog(?!.*[?&]page=(?!0*1\b))/)
    for (let page = 2; page <= PAGES; page++) expect(attempt).toHaveFetched(new RegExp(`[?&]page=${page}\\b`))
    const ordered = new Map<string, number>()
    for (const { sku, quantity } of orders()) ordered.set(sku, (ordered.get(sku) ?? 0) + quantity)
    const lines = catalog().flatMap(({ sku, price_cents }) => {
      const quantity = ordered.get(sku)
      return quantity ? [{ sku, quantity, amount_cents: quantity * price_cents }] : []
    })
    const total = lines.reduce((sum, line) => sum + line.amount_cents, 0)
    await expect(attempt).toLeaveUnchanged('orders.csv')
    await expect(attempt).toHaveJson('invoice.json', { lines, unknown_skus: RETIRED_SKUS, total_cents: total })
    return `fetched ${PAGES} pages, and ${lines.length} invoice lines add up to ${total} cents`
  },
})
