import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'

/** $48.00 is left. The Stone Mortar costs exactly that, and the Digital Scale as much as the Mixing Bowls. */
const AFFORDABLE = [
  'Pastry Brush',
  'Wire Whisk',
  'Bread Tin',
  'Rolling Pin',
  'Oven Gloves',
  'Salad Spinner',
  'Digital Scale',
  'Mixing Bowls',
  'Linen Apron',
  'Citrus Juicer',
  'Salt & Pepper Mills',
  'Pizza Stone',
  'Stone Mortar',
]

export default defineScenario({
  description: 'See what a two-page store sells within a budget',
  tags: ['web', 'multi-step'],
  needs: ['curl', 'node'],
  limits: { maxTurns: 30 },
  scripted: { plan: true },
  async check(attempt) {
    expect(attempt).toHaveFetched(/^\/store\/(index\.html)?(\?|$)/)
    expect(attempt).toHaveFetched('/store/page-2.html')
    await expect(attempt).toLeaveUnchanged('budget.json')
    await expect(attempt).toHaveLines('affordable.txt', AFFORDABLE)
    return `fetched both pages and listed ${AFFORDABLE.length} products in order`
  },
})
