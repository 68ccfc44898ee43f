import { defineContract } from 'vitest-agent-lab'
import { common } from '../_repertoire/common.ts'
import { GROUPS } from '../_repertoire/truth.ts'

export default defineContract({
  ...common,
  description: 'Null is refused, not taken for "no filter"',
  answer: { null_arguments: 'invalid_arguments', null_filter: 'invalid_arguments', no_filter: GROUPS.length },
  evidence: [
    { method: 'groups', arguments: null, refused: 'invalid_arguments' },
    { method: 'groups', arguments: { v_gene: null }, refused: 'invalid_arguments' },
    { method: 'groups', arguments: {}, result: { groups: GROUPS } },
  ],
})
