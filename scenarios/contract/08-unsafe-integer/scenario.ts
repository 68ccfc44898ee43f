import { defineContract } from 'vitest-agent-lab'
import { common } from '../_repertoire/common.ts'
import { THRESHOLD } from '../_repertoire/truth.ts'

export default defineContract({
  ...common,
  description: 'An integer past 2^53 is refused as a number, and kept exact as digits',
  answer: { refusal: 'unsafe_integer', threshold: THRESHOLD, groups: 0 },
  evidence: [
    { method: 'groups', refused: 'unsafe_integer' },
    { method: 'groups', result: { min_umis: THRESHOLD, groups: [] } },
  ],
})
