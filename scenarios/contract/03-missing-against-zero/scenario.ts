import { defineContract } from 'vitest-agent-lab'
import { common } from '../_repertoire/common.ts'
import { GROUPS, MISSING_COUNT, NONPRODUCTIVE } from '../_repertoire/truth.ts'

export default defineContract({
  ...common,
  description: 'A missing count is not a count of zero',
  answer: {
    missing_count: MISSING_COUNT.length,
    nonproductive: NONPRODUCTIVE.length,
    umis: { CSARHWKNQPQHF: 0, CASSDWHKTQYF: null },
  },
  evidence: [
    { method: 'groups', result: { groups: GROUPS } },
    { method: 'excluded', result: { missing_count: MISSING_COUNT, nonproductive: NONPRODUCTIVE } },
  ],
})
