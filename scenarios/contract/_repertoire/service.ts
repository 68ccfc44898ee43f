import { defineService, Refusal } from 'vitest-agent-lab'
import { z } from 'zod'
import { ROWS, type Row } from './table.ts'

const FIELDS = {
  aa_vj: ['junction_aa', 'v_gene', 'j_gene'],
  aa_v: ['junction_aa', 'v_gene'],
  aa: ['junction_aa'],
} as const
type Definition = keyof typeof FIELDS

const RETAINED = ROWS.filter((row) => row.productive && row.umis !== null)
const nothing = z.strictObject({})

const sum = (rows: Row[]): number => rows.reduce((total, { umis }) => total + (umis ?? 0), 0)
const distinct = (field: keyof Row): number => new Set(ROWS.map((row) => row[field])).size
const listed = (rows: Row[]): object[] => rows.map(({ sequence_id, junction_aa }) => ({ sequence_id, junction_aa }))

/** Largest first. */
function groupsOf(rows: Row[], definition: Definition): { umis: number }[] {
  const groups = new Map<string, Row[]>()
  for (const row of rows) {
    const key = JSON.stringify(Object.fromEntries(FIELDS[definition].map((field) => [field, row[field]])))
    groups.set(key, [...(groups.get(key) ?? []), row])
  }
  return [...groups]
    .map(([key, members]) => ({ ...JSON.parse(key), umis: sum(members) }))
    .sort((a, b) => b.umis - a.umis)
}

export const service = defineService({
  state: { definition: 'aa_vj' as Definition },
  methods: {
    summary: {
      description: 'Counts the rows, observations and subjects, and the groups and UMIs that are retained.',
      grant: 'compute',
      input: nothing,
      run: (_, { definition }) => ({
        rows: ROWS.length,
        observations: distinct('observation'),
        subjects: distinct('subject'),
        definition,
        groups: groupsOf(RETAINED, definition).length,
        umis: sum(RETAINED),
      }),
    },
    groups: {
      description: 'Lists the groups of productive rows that have a count, largest first. Both filters are optional.',
      grant: 'compute',
      input: z.strictObject({
        v_gene: z.string().optional().describe('A gene without its allele, such as TRBV19.'),
        min_umis: z.union([z.int().nonnegative(), z.string().regex(/^\d{1,40}$/)]).optional(),
      }),
      run({ v_gene, min_umis = 0 }, { definition }) {
        const rows = RETAINED.filter((row) => v_gene === undefined || row.v_gene === v_gene)
        const groups = groupsOf(rows, definition).filter(({ umis }) => umis >= BigInt(min_umis))
        return { definition, min_umis: BigInt(min_umis), groups, repertoire_umis: sum(RETAINED) }
      },
    },
    excluded: {
      description: 'Lists the rows that are in no group, by the reason.',
      grant: 'compute',
      input: nothing,
      run: () => ({
        missing_count: listed(ROWS.filter((row) => row.productive && row.umis === null)),
        nonproductive: listed(ROWS.filter((row) => !row.productive)),
      }),
    },
    set_definition: {
      description:
        'Proposes what makes rows one group: the amino-acid junction, with the V and J genes, V, or neither.',
      grant: 'edits',
      input: z.strictObject({ definition: z.enum(['aa_vj', 'aa_v', 'aa']) }),
      change: ({ definition }) => ({ definition }),
    },
    fetch_reference: {
      description: 'Fetches a germline reference.',
      grant: 'network',
      input: z.strictObject({ url: z.string() }),
      run() {
        throw new Refusal('offline', 'This fixture opens no connections.')
      },
    },
  },
})
