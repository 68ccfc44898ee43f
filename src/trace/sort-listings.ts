import { type Fields, isFields } from '../wire/json.ts'

const QUOTED_NAMES = /'[^'\n]{1,100}'(?:, '[^'\n]{1,100}'){1,1000}/g
const SKILL = /<skill>(?:(?!<\/?skill>).){0,10000}?<\/skill>/gs
const SKILL_LIST = new RegExp(`(?:${SKILL.source}\\s{0,100}){2,1000}`, 'gs')

/**
 * A replacer for `JSON.stringify` of a chat request or a tool. It sorts a tool's enums, their quoted copies in its
 * description, and adjacent `<skill>` entries. Agents fill these from a search of their folders, in whichever order
 * it ends: gemini-cli's differs about one run in twenty. Any other order may be an instruction, and stays.
 */
export function sortListings(key: string, value: unknown): unknown {
  if (key === 'function' && isFields(value)) return withSortedEnums(value)
  return typeof value === 'string' ? value.replace(SKILL_LIST, sortSkills) : value
}

function withSortedEnums(tool: Fields): Fields {
  const lists = new Map<string, string>()
  const sorted: Fields = JSON.parse(JSON.stringify(tool), (key, value: unknown) => {
    if (key !== 'enum' || !Array.isArray(value) || !value.every((name) => typeof name === 'string')) return value
    const names = value.toSorted()
    lists.set(quoted(value), quoted(names))
    return names
  })
  if (typeof sorted.description !== 'string') return sorted
  return { ...sorted, description: sorted.description.replace(QUOTED_NAMES, (list) => lists.get(list) ?? list) }
}

function quoted(names: string[]): string {
  return names.map((name) => `'${name}'`).join(', ')
}

function sortSkills(list: string): string {
  const skills = list.match(SKILL)?.sort().reverse() ?? []
  return list.replace(SKILL, () => skills.pop() ?? '')
}
