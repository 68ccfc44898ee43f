import { BlockList, isIP } from 'node:net'
import { domainToASCII } from 'node:url'
import { LabError } from '../../util/errors.ts'

/** `named` when the list has this very host or a range with it, and `wildcard` when only a `*` lets it through. */
export type Allowlist = (host: string, port: number) => 'named' | 'wildcard' | undefined

interface Rule {
  kind: 'named' | 'wildcard'
  port?: number
  matches(host: string): boolean
}

const ENTRY = /^(?:\[(?<v6>[^\]]+)\]|(?<plain>[^:]+))(?::(?<port>\d{1,5}))?$/
const NAME = /^[a-z0-9_]([a-z0-9_-]*\.)*[a-z0-9_-]*[a-z][a-z0-9_-]*$|^[a-z]$/

export function parseAllowlist(entries: readonly string[]): Allowlist {
  const rules = entries.map(parseRule).sort((a, b) => a.kind.localeCompare(b.kind))
  return (host, port) => rules.find((rule) => (rule.port ?? port) === port && rule.matches(host))?.kind
}

/** A host as the rules compare it: in lower case and ASCII, without a closing dot or brackets. */
export function plainHost(host: string): string {
  const bare = host.replace(/^\[(.*)\]$/, '$1')
  return isIP(bare) ? bare : domainToASCII(bare).replace(/\.$/, '')
}

export function inRanges(ranges: BlockList, host: string): boolean {
  return isIP(host) !== 0 && ranges.check(host, isIP(host) === 6 ? 'ipv6' : 'ipv4')
}

function parseRule(entry: string): Rule {
  const { v6, plain, port: digits } = ENTRY.exec(entry.trim())?.groups ?? {}
  const text = v6 ?? plain ?? entry.trim()
  const port = digits === undefined ? undefined : Number(digits)
  const rule = port === 0 || Number(port) > 65_535 ? undefined : (addressRule(text) ?? nameRule(text))
  if (rule) return { ...rule, port }
  throw new LabError(
    'BAD_NETWORK',
    `${JSON.stringify(entry)} is not a host to allow. Write a name such as pypi.org or *.example.com, an address, or a range such as 10.0.0.0/8, with no scheme or path.`,
  )
}

function addressRule(text: string): Rule | undefined {
  const [, address = '', bits] = /^([^/]+)(?:\/(\d+))?$/.exec(text) ?? []
  const width = { 4: 32, 6: 128 }[isIP(address)]
  if (!width || Number(bits) > width) return undefined
  const range = new BlockList()
  range.addSubnet(address, Number(bits ?? width), width === 32 ? 'ipv4' : 'ipv6')
  return { kind: 'named', matches: (host) => inRanges(range, host) }
}

function nameRule(text: string): Rule | undefined {
  if (text === '*') return { kind: 'wildcard', matches: () => true }
  const wild = text.startsWith('*.')
  const name = /[/?#\\]/.test(text) ? '' : plainHost(wild ? text.slice(2) : text)
  if (!NAME.test(name)) return undefined
  return wild
    ? { kind: 'wildcard', matches: (host) => host.endsWith(`.${name}`) }
    : { kind: 'named', matches: (host) => host === name }
}
