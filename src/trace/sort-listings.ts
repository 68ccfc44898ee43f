const QUOTED_NAMES = /'[\w.:-]{1,100}'(?:, '[\w.:-]{1,100}'){1,1000}/g
const SKILL = /<skill>(?:(?!<skill>).){0,10000}?<\/skill>/gs

/**
 * A replacer for `JSON.stringify` that sorts enums, lists of quoted names and `<skill>` entries. Agents fill these
 * from a search of their folders, in whichever order it ends: gemini-cli's differs about one run in twenty.
 */
export function sortListings(key: string, value: unknown): unknown {
  if (key === 'enum' && Array.isArray(value)) return value.toSorted()
  if (typeof value !== 'string') return value
  const skills = value.match(SKILL)?.sort().reverse() ?? []
  return value
    .replace(SKILL, () => skills.pop() ?? '')
    .replace(QUOTED_NAMES, (names) => names.split(', ').sort().join(', '))
}
