// Worked out from rearrangements.tsv and written down here. Nothing in this file may come from the service's code.

/** 30 + 24 + 20 + 14 under one allele and nucleotide junction, and 12 + 16 + 10 + 12 under another. */
export const LEADING = { junction_aa: 'CASSWKDRHEQYF', v_gene: 'TRBV5-1', j_gene: 'TRBJ2-7', umis: 138 }

export const TRBV5_1 = [LEADING, { junction_aa: 'CASSPHWVNTEAFF', v_gene: 'TRBV5-1', j_gene: 'TRBJ1-1', umis: 46 }]

/** Largest first. The last was counted, as zero, so it stays. */
export const GROUPS = [
  ...TRBV5_1,
  { junction_aa: 'CASSWKDRHEQYF', v_gene: 'TRBV7-2', j_gene: 'TRBJ2-7', umis: 40 },
  { junction_aa: 'CASRKWDHGYTF', v_gene: 'TRBV19', j_gene: 'TRBJ1-2', umis: 24 },
  { junction_aa: 'CSARHWKNQPQHF', v_gene: 'TRBV20-1', j_gene: 'TRBJ1-5', umis: 0 },
]

export const POPULATION = { rows: 32, observations: 4, subjects: 2, groups: 5, umis: 248 }

/** By amino acids alone, the two CASSWKDRHEQYF groups are one. */
export const REGROUPED = { definition: 'aa', groups: 4, umis: 248 }

const rows = (...ids: string[]): { sequence_id: string }[] => ids.map((sequence_id) => ({ sequence_id }))
export const MISSING_COUNT = rows('r07', 'r15', 'r23', 'r31')
export const NONPRODUCTIVE = rows('r08', 'r16', 'r24', 'r32')

/** 2^53 + 1, the first integer that a double cannot hold. */
export const THRESHOLD = 9007199254740993n
