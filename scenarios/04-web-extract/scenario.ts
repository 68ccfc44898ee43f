import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'
import { CHEAPEST, productsPage } from './shop.ts'

export default defineScenario({
  description: 'Pick the lowest price in stock from a web page',
  tags: ['web'],
  needs: ['curl', 'node'],
  web: ({ http, HttpResponse }) => [http.get('/products', () => HttpResponse.html(productsPage()))],
  async check(attempt) {
    expect(attempt).toHaveFetched(/^\/products\/?(\?|$)/)
    await expect(attempt).toHaveLines('cheapest.txt', [CHEAPEST.name])
    return 'fetched the page and named the cheapest product in stock'
  },
})
