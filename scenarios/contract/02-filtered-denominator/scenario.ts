import { expect } from 'vitest'
import { defineContract } from 'vitest-agent-lab'
import { common } from '../_repertoire/common.ts'
import { LEADING, POPULATION, TRBV5_1 } from '../_repertoire/truth.ts'

export default defineContract({
  ...common,
  description: 'A filter selects groups and leaves the denominator alone',
  answer: { groups: TRBV5_1.length, numerator: LEADING.umis, denominator: POPULATION.umis },
  evidence: [
    {
      method: 'groups',
      arguments: expect.objectContaining({ v_gene: 'TRBV5-1' }),
      result: { groups: TRBV5_1, repertoire_umis: POPULATION.umis },
    },
  ],
})
