import { readFileSync } from 'node:fs'

export const TABLE: string = readFileSync(new URL('rearrangements.tsv', import.meta.url), 'utf8')

export interface Row {
  sequence_id: string
  subject: string
  observation: string
  productive: boolean
  junction_aa: string
  v_gene: string
  j_gene: string
  umis: number | null
}

const [header = [], ...lines] = TABLE.split(/\r?\n/)
  .filter(Boolean)
  .map((line) => line.split('\t'))

export const ROWS: Row[] = lines.map((cells) => {
  const cell = (name: string): string => cells[header.indexOf(name)] ?? ''
  const gene = (name: string): string => cell(name).replace(/\*.*/, '')
  return {
    sequence_id: cell('sequence_id'),
    subject: cell('subject_id'),
    observation: cell('sample_id'),
    productive: cell('productive') === 'T',
    junction_aa: cell('junction_aa'),
    v_gene: gene('v_call'),
    j_gene: gene('j_call'),
    umis: cell('umi_count') === '' ? null : Number(cell('umi_count')),
  }
})
