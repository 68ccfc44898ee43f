import { defineContract } from 'vitest-agent-lab'
import { common } from '../_repertoire/common.ts'
import { POPULATION } from '../_repertoire/truth.ts'

export default defineContract({
  ...common,
  description: 'Count rows, observations, subjects, groups and UMIs',
  answer: POPULATION,
  evidence: [{ method: 'summary', result: POPULATION }],
})
