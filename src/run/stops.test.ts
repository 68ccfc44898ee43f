import { expect, it } from 'vitest'
import { Stops } from './stops.ts'

const tool = (name, control = false) => ({ name, manifest: { control } })

/** Each attempt takes a minute, and is `[tool, the minute of its start, turns]`. */
function after(ending, attempts) {
  const stops = new Stops()
  for (const [name, minute, turns = 0] of attempts) {
    const times = { started_at: new Date(minute * 60_000).toISOString(), duration_ms: 60_000 }
    stops.note('m', tool(name), { ending }, { check: 'No.', orchestration: { turns }, ...times })
  }
  return (name, control) => stops.reason('m', tool(name, control))?.ending
}

it('lets the controls run when a model has refused every agent', () => {
  const reason = after('request-rejected', [
    ['a', 0],
    ['b', 0],
    ['a', 0],
  ])
  expect([reason('c'), reason('reference', true)]).toEqual(['request-rejected', undefined])
})

it.each(['rate-limit', 'upstream-error'])('stops for %s only when it has lasted from the first case on', (ending) => {
  expect(
    after(ending, [
      ['a', 0],
      ['a', 0],
      ['a', 0],
      ['a', 1],
    ])('a'),
  ).toBeUndefined()
  expect(
    after(ending, [
      ['a', 0, 1],
      ['a', 1],
      ['a', 2],
      ['a', 3],
    ])('a'),
  ).toBeUndefined()
  const reason = after(ending, [
    ['a', 0],
    ['a', 1],
    ['a', 2],
  ])
  expect([reason('a'), reason('b')]).toEqual([ending, undefined])
})
