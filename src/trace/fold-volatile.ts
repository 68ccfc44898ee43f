const WEEKDAY = '(?:(?:Mon|Tues?|Wed(?:nes)?|Thu(?:rs)?|Fri|Sat(?:ur)?|Sun)(?:day)?,? )?'
const MONTH =
  '(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)'
const DAY = String.raw`\d{1,2}(?:st|nd|rd|th)?`
const CLOCK = String.raw`\d{1,2}:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:\s?[AP]M)?(?:Z|[+-]\d\d:?\d\d| (?:UTC|GMT))?`
const DATES = [
  String.raw`\d{4}[-/]\d\d[-/]\d\d`,
  String.raw`\d{1,2}/\d{1,2}/\d{4}`,
  String.raw`${MONTH} (?:${DAY},? )?\d{4}`,
  String.raw`${DAY} ${MONTH},? \d{4}`,
].join('|')
/** The folder of a local sandbox, which is wherever TMPDIR points. */
const SANDBOX = String.raw`agent-lab-[A-Za-z\d]{6}\b`

/** A pattern without flags or capturing groups, and what stands in for its matches. */
export type Fold = readonly [pattern: RegExp, placeholder: string]

/** Of two that match at the same place, the first wins. */
export const VOLATILE: readonly Fold[] = [
  [new RegExp(String.raw`(?<![\w./-])/(?:[^\s/:"'<>]{1,100}/){1,16}?${SANDBOX}|(?<=/)${SANDBOX}`), '<tmp>'],
  [/(?<![\w./-])(?:\/private)?(?:\/var\/folders\/[\w+-]+\/[\w+-]+\/T|(?:\/var)?\/tmp)\/[\w.+-]*\w/, '<tmp>'],
  // The same, as the name of a folder that an agent keeps for the project.
  [new RegExp(String.raw`(?<=/)-(?:(?:private-)?(?:var-folders|tmp)-|[\w-]{1,200}?${SANDBOX})[\w-]+`), '<tmp>'],
  [/\b[0-9a-fA-F]{8}(?:-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}\b/, '<id>'],
  [new RegExp(String.raw`\b${WEEKDAY}(?:${DATES})(?:(?:T|,? | at | - )${CLOCK})?(?!\d)`), '<date>'],
  [/(?:\blocalhost|\b127\.0\.0\.1|\[::1\]):\d{2,5}\b/, '<loopback>'],
  [/\b\d\d:\d\d:\d\d(?:\.\d{1,9})?\b/, '<time>'],
  [/\b\d{8}[_T-]\d{6}(?:_[0-9a-f]{4,16})?\b/, '<id>'],
  [/\b(?:call|toolu|msg|resp|req|ses|chatcmpl|fc)[_-](?=[a-z_]{0,64}[\dA-Z])\w{6,}/, '<id>'],
  [/\b(?=[a-f]{0,64}\d)(?=\d{0,64}[a-f])[0-9a-f]{12,}\b/, '<id>'],
  [/\b1\d{9}(?:\d{3})?\b/, '<time>'],
]

/** Makes a function that applies the folds in one pass. `seen` is told each value that goes, from left to right. */
export function folderOf(
  folds: readonly Fold[],
): (text: string, seen?: (value: string, placeholder: string) => void) => string {
  const any = new RegExp(folds.map(([pattern]) => `(${pattern.source})`).join('|'), 'g')
  return (text, seen) =>
    text.replace(any, (value, ...groups: unknown[]) => {
      const placeholder = folds[groups.indexOf(value)]?.[1] ?? value
      seen?.(value, placeholder)
      return placeholder
    })
}

const fold = folderOf(VOLATILE)

/** Puts placeholders for what differs between two runs of the same thing: dates, ids, temporary folders and ports. */
export function foldVolatile(text: string): string {
  return fold(text)
}
