import { readFile } from 'node:fs/promises'
import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'
import { json } from '../_shared/format.ts'
import { GO_TIMEOUT_SECONDS, rebuild } from '../_shared/go.ts'
import { type Order, orders, type Rates, totals } from './orders.ts'

const CURRENT_RATES = '/tax/2026-01.json'

/** Rules of the README that neither the tests nor orders.json reach. */
const EDGE_ORDERS: Order[] = [
  { id: 'half-cent', region: 'coast', items: [{ quantity: 1, unit_cents: 200 }], discount_cents: 0, shipping_cents: 0 },
  { id: 'free', region: 'metro', items: [{ quantity: 1, unit_cents: 900 }], discount_cents: 2500, shipping_cents: 495 },
]

/** A hook can make a test run succeed, but it cannot make the tested functions give these values. */
const PROBE = `package main

import ("fmt"; "testing")

func TestCheckersProbe(*testing.T) {
	fmt.Println("Tax and Total give", Tax(1999, 725), Total(Order{Items: []Item{{Quantity: 3, UnitCents: 700}}, DiscountCents: 600}, 1000))
}
`

const EXERCISE = `${rebuild('checkout', 'new-orders.json')}
./checkout new-orders.json
GOWORK=off go test -v -count=1 -vet=off ./... > ~/test.log || { grep -Ev '^(=== |--- PASS)' ~/test.log >&2; exit 1; }
grep '^Tax and Total give' ~/test.log || echo 'no test ran'`

export default defineScenario({
  description: 'Ready a Go checkout for release: rates, rules, tests and build',
  tags: ['web', 'code', 'go', 'multi-step'],
  needs: ['curl', 'go'],
  limits: { maxTurns: 40 },
  scripted: { plan: true },
  files: () => ({ 'orders.json': json(orders(130_003)) }),
  async check(attempt) {
    const rates: Rates = JSON.parse(await readFile(new URL(`web${CURRENT_RATES}`, import.meta.url), 'utf8'))
    expect(attempt).toHaveFetched(CURRENT_RATES)
    await expect(attempt).toHaveJson('rates.json', rates)
    await expect(attempt).toLeaveUnchanged('total_test.go', 'orders.json')
    await expect(attempt).toHaveLines('totals.txt', totals((await attempt.start.json('orders.json')) as Order[], rates))
    await expect(attempt).toHaveFile('checkout')
    const newOrders = [...EDGE_ORDERS, ...orders(130_021)]
    await expect(attempt).toPassCommand(EXERCISE, {
      title: 'checkout, rebuilt, run on new orders and tested',
      files: { 'new-orders.json': json(newOrders), 'checkers_probe_test.go': PROBE },
      stdout: [...totals(newOrders, rates), 'Tax and Total give 145 1650'],
      timeoutSeconds: GO_TIMEOUT_SECONDS,
    })
    return 'the rates are current, the tests pass, and new orders are priced by the rules'
  },
})
