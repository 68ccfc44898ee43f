import { createHash } from 'node:crypto'
import { join } from 'node:path'
import type { CaseInfo } from './schema.ts'

export const SUITES_FOLDER = 'evals'
export const RUN_FOLDER = /^\d{8}T\d{6}Z(-|$)/

const PORTABLE = /^[\p{L}\p{N}]([\p{L}\p{N}_.@+-]{0,58}[\p{L}\p{N}_])?$/u
const WINDOWS_DEVICE = /^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i

/** The id itself when every system can hold it; otherwise its plain characters and a hash of the whole. */
export function folderName(id: string): string {
  if (PORTABLE.test(id) && !WINDOWS_DEVICE.test(id) && id.toLowerCase() !== SUITES_FOLDER) return id
  const words = id.slice(0, 48).match(/[\p{L}\p{N}]+/gu) ?? []
  return [...words, createHash('sha256').update(id).digest('hex').slice(0, 8)].join('-')
}

export function suiteDirOf(data: string, suite: string | undefined): string {
  return suite === undefined ? data : join(data, SUITES_FOLDER, folderName(suite))
}

/** Holds every run of one tool on one scenario. */
export function pairDirOf(data: string, pair: Pick<CaseInfo, 'tool' | 'scenario' | 'suite'>): string {
  return join(suiteDirOf(data, pair.suite), folderName(pair.tool), folderName(pair.scenario))
}

export function trialOfFolder(runFolder: string): number {
  return Number(/Z-t(\d+)/.exec(runFolder)?.[1] ?? 1)
}

export function traceDirOf(runDir: string, attemptNumber: number): string {
  return join(runDir, `attempt-${attemptNumber}`, 'trace')
}
