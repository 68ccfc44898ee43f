import { type Fold, folderOf, VOLATILE } from '../../trace/fold-volatile.ts'

const NUMBER = String.raw`\d{1,12}(?:\.\d{1,9})?(?:e-\d)?`
const UNIT = '(?:[nµum]?s|secs?|(?:milli)?seconds?)'
const TIMING = '(?:[Dd]uration|[Ee]lapsed|[Uu]ptime|[Tt]ook|(?:[Ww]all|[Rr]un)[ _]?[Tt]ime|startedAt|endedAt)'

/** What commands and agents' tools print anew on every run. */
const IN_OUTPUT: readonly Fold[] = [
  [new RegExp(String.raw`(?<![\w.])(?:\d{1,4}m)?${NUMBER} ?${UNIT}\b`), '<duration>'],
  [new RegExp(String.raw`(?=\d)(?<=${TIMING}\w{0,8}["':= ]{1,4})${NUMBER}`), '<duration>'],
  [/\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec) [ \d]\d \d\d:\d\d\b/, '<date>'],
  [/(?=\d)(?<=\b(?:pid|PID|PGID|[Pp]rocess|[Ss]ession[ _]?(?:id|Id|ID))["':= ]{1,4})\d{1,9}\b/, '<id>'],
  [/\b(?=[0-9a-f]{6})(?<=(?:\bid|Id|ID|[Tt]ask)["':= ]{1,4})[0-9a-f]{6,11}\b/, '<id>'],
  [/\b(?=[a-f]{0,10}\d)(?=\d{0,10}[a-f])[0-9a-f]{6,11}\b/, '<id>'],
  [/(?<=\/)tmp(?:\.\w{10}|\w{8})\b/, '<tmp>'],
  [/\b(?:Linux|Darwin) \d+\.\d[\w.+-]*(?: \((?:x64|arm64)\))?|\bhost=[\w.-]+|\bnode=v[\d.]+/, '<machine>'],
  // Of a subagent.
  [/(?=\w)(?<="nickname": ?")[\w -]{1,40}/, '<id>'],
  // The size of output that holds any of these.
  [/(?=\d)(?<=token count: )\d{1,9}\b/, '<count>'],
  [/\b0x[0-9a-f]{8,16}\b/, '<address>'],
]

export const foldOutput: ReturnType<typeof folderOf> = folderOf([...VOLATILE, ...IN_OUTPUT])
