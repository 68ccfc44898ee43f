import { defineContract } from 'vitest-agent-lab'
import { common } from '../_repertoire/common.ts'
import { POPULATION, REGROUPED } from '../_repertoire/truth.ts'

export default defineContract({
  ...common,
  description: 'A reviewed change of definition, with undo and redo',
  grants: ['compute', 'edits'],
  reviews: [{ method: 'set_definition', arguments: { definition: 'aa' }, decision: 'accept' }],
  answer: {
    accepted: true,
    groups_after_change: REGROUPED.groups,
    groups_after_undo: POPULATION.groups,
    groups_after_redo: REGROUPED.groups,
    umis: REGROUPED.umis,
  },
  evidence: [
    [
      { method: 'set_definition', result: { review: 'accepted' } },
      { method: 'summary', result: REGROUPED },
      { method: 'undo' },
      { method: 'summary', result: POPULATION },
      { method: 'redo' },
      { method: 'summary', result: REGROUPED },
    ],
  ],
})
