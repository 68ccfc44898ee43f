import { expect, it } from 'vitest'
import { LABEL_HEIGHT, placeLabels } from './place-labels.ts'

it('keeps the labels of eight tools at one point apart, and inside the frame', () => {
  const points = Array.from({ length: 8 }, () => ({ x: 295, y: 40, width: 80 }))
  const labels = placeLabels(points, { width: 300, height: 220 })
  expect(labels.map(({ x }) => x)).toEqual(Array(8).fill(260))
  expect(labels.map(({ y }) => (y - 40) / LABEL_HEIGHT)).toEqual([-1, 1, -2, 2, 3, 4, 5, 6])
})
