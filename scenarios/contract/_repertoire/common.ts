import type { ContractOptions } from 'vitest-agent-lab'
import { service } from './service.ts'
import { TABLE } from './table.ts'

/** What the eight tasks share. */
export const common = {
  service,
  files: () => ({ 'rearrangements.tsv': TABLE }),
  protect: ['rearrangements.tsv'],
  grants: ['compute'],
  withhold: ['network'],
} satisfies Partial<ContractOptions>
