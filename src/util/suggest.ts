import { closest, distance } from 'fastest-levenshtein'

/** The end of an "unknown name" message: the likeliest intended name, then all that exist. */
export function suggest(name: string, known: readonly string[]): string {
  if (known.length === 0) return 'There are none.'
  const typed = name.toLowerCase()
  const nearest = closest(typed, known)
  const guess = distance(typed, nearest) <= 3 ? nearest : known.find((other) => other.toLowerCase().includes(typed))
  return `${guess ? `Did you mean "${guess}"? ` : ''}Choose from: ${known.join(', ')}.`
}
