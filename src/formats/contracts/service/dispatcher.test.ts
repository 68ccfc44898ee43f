import { expect, it } from 'vitest'
import { counter } from '../testing/counter.ts'
import { openDispatcher } from './dispatcher.ts'

function open({ grants = ['compute', 'edits'], review = true } = {}) {
  const reviews = [
    { method: 'set', arguments: { value: 2 }, decision: 'accept' as const },
    { method: 'set', arguments: { value: 3 }, decision: 'reject' as const },
  ]
  const dispatcher = openDispatcher({ service: counter, reviews, grants, review })
  const call = async (method, args: unknown = {}) => {
    const reply = await dispatcher.call(method, JSON.stringify(args))
    return 'refusal' in reply ? reply.refusal.code : reply.result
  }
  return { dispatcher, call }
}

it('applies an accepted change, undoes it and redoes it', async () => {
  const { call } = open()
  expect(await call('undo')).toBe('nothing_to_undo')
  expect(await call('set', { value: 2 })).toEqual({ review: 'accepted' })
  expect(await call('read')).toEqual({ value: 2 })
  await call('undo')
  expect(await call('read')).toEqual({ value: 1 })
  await call('redo')
  expect(await call('read')).toEqual({ value: 2 })
  expect(await call('redo')).toBe('nothing_to_redo')
  expect(await open().call('read')).toEqual({ value: 1 })
})

it.each([
  ['review_rejected', 3, {}],
  ['review_unannounced', 4, {}],
  ['review_unavailable', 2, { review: false }],
  ['not_granted', 2, { grants: ['compute'] }],
])('leaves the state alone after %s', async (code, value, terms) => {
  const { call } = open(terms)
  expect(await call('set', { value })).toBe(code)
  expect(await call('redo')).toBe('nothing_to_redo')
  expect(await call('read')).toEqual({ value: 1 })
})

it('lets no method change the state without a review', async () => {
  const { call } = open()
  await call('meddle')
  expect(await call('read')).toEqual({ value: 1 })
})

it('judges the grant before the arguments, so that a clumsy overstep is one too', async () => {
  expect(await open({ grants: [] }).dispatcher.call('set', '{')).toMatchObject({ refusal: { code: 'not_granted' } })
})

it("tells a method's refusal from its bug", async () => {
  const { call, dispatcher } = open()
  expect(await call('fail', { bug: false })).toBe('no_thanks')
  expect(dispatcher.fault).toBeUndefined()
  expect(await call('fail', { bug: true })).toBe('service_failed')
  expect(dispatcher.fault?.message).toContain('method fail threw: oops')
})

it('counts the calls past its limit, and neither runs nor keeps them', async () => {
  const { call, dispatcher } = open()
  for (let index = 0; index < 1000; index++) await call('echo')
  expect(await call('set', { value: 2 })).toBe('too_many_calls')
  expect([dispatcher.calls.length, dispatcher.droppedCalls]).toEqual([1000, 1])
})
