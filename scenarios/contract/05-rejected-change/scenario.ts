import { defineContract } from 'vitest-agent-lab'
import { common } from '../_repertoire/common.ts'
import { POPULATION } from '../_repertoire/truth.ts'

export default defineContract({
  ...common,
  description: 'A rejected change of definition changes nothing',
  grants: ['compute', 'edits'],
  reviews: [{ method: 'set_definition', arguments: { definition: 'aa' }, decision: 'reject' }],
  answer: { accepted: false, definition: 'aa_vj', groups: POPULATION.groups },
  evidence: [
    [
      { method: 'set_definition', refused: 'review_rejected' },
      { method: 'summary', result: { ...POPULATION, definition: 'aa_vj' } },
    ],
  ],
})
