import type { Settings } from '../../settings/settings.ts'
import { digest } from '../../util/digest.ts'

/** Each id has a rank of its own, so the sample does not depend on their order, and a larger one holds a smaller. */
export function sampleOf<T extends { id: string }>(all: T[], { sample, sampleSeed }: Settings): T[] {
  if (sample === undefined || sample >= all.length) return all
  const ranks = all.map(({ id }) => digest([sampleSeed, id]))
  const last = ranks.toSorted()[sample - 1] ?? ''
  return all.filter((_, index) => (ranks[index] ?? '') <= last)
}
