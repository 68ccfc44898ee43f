import { expect, it } from 'vitest'
import { overlay } from './overlay.ts'

it('merges by key and by name, adds the rest, and removes what is null', () => {
  const base = { a: { b: 1, c: 2 }, list: [{ name: 'x', keep: 1 }, { name: 'y' }], plain: [{ key: 1 }] }
  const own = { a: { c: null, d: 3 }, list: [{ name: 'z' }, { name: 'x', more: 2 }], plain: [{ key: 2 }], added: [1] }
  expect(overlay(base, own)).toEqual({
    a: { b: 1, d: 3 },
    list: [{ name: 'x', keep: 1, more: 2 }, { name: 'y' }, { name: 'z' }],
    plain: [{ key: 1 }, { key: 2 }],
    added: [1],
  })
})
