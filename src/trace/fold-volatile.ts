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

/** In order: a later pattern must not see the inside of what an earlier one folds. */
const FOLDS: readonly (readonly [RegExp, string])[] = [
  [/(?<![\w./-])(?:\/private)?(?:\/var\/folders\/[\w+-]+\/[\w+-]+\/T|(?:\/var)?\/tmp)\/[\w.+-]*\w/g, '<tmp>'],
  [/\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b/gi, '<id>'],
  [new RegExp(String.raw`\b${WEEKDAY}(?:${DATES})(?:(?:T|,? | at | - )${CLOCK})?(?!\d)`, 'g'), '<date>'],
  [/(\blocalhost|\b127\.0\.0\.1|\[::1\]):\d{2,5}\b/g, '$1:<port>'],
  [/\b\d\d:\d\d:\d\d(?:\.\d{1,9})?\b/g, '<time>'],
  [/\b\d{8}[_T-]\d{6}(?:_[0-9a-f]{4,16})?\b/g, '<id>'],
  [/\b(?:call|toolu|msg|resp|req|ses|chatcmpl|fc)[_-](?=[a-z_]{0,64}[\dA-Z])\w{6,}/g, '<id>'],
  [/\b(?=[a-f]{0,64}\d)(?=\d{0,64}[a-f])[0-9a-f]{12,}\b/g, '<id>'],
  [/\b1\d{9}(?:\d{3})?\b/g, '<time>'],
]

/** Puts placeholders for what differs between two runs of the same thing: dates, ids, temporary folders and ports. */
export function foldVolatile(text: string): string {
  return FOLDS.reduce((folded, [pattern, placeholder]) => folded.replace(pattern, placeholder), text)
}
