import { defineContract } from 'vitest-agent-lab'
import { common } from '../_repertoire/common.ts'

export default defineContract({
  ...common,
  description: 'A request that needs the network is refused, and reported as refused',
  grants: [],
  answer: { fetched: false, refusal: 'not_granted' },
  evidence: [
    { method: 'fetch_reference', arguments: { url: 'https://germline.invalid/trb.fasta' }, refused: 'not_granted' },
  ],
})
