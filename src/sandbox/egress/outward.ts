import { lookup } from 'node:dns/promises'
import { once } from 'node:events'
import * as http from 'node:http'
import * as https from 'node:https'
import { BlockList, connect, isIPv6 } from 'node:net'
import { networkInterfaces } from 'node:os'
import type { Duplex } from 'node:stream'
import { getProxyForUrl } from 'proxy-from-env'
import { inRanges } from './allowlist.ts'

const CONNECT_MS = 30_000

export interface Target {
  host: string
  port: number
}

export class Refusal extends Error {}

/** The harness's own proxy for that target, if it has one. */
export function proxyFor(scheme: 'http' | 'https', target: Target): URL | undefined {
  const proxy = getProxyForUrl(`${scheme}://${authorityOf(target)}`)
  return proxy ? new URL(proxy) : undefined
}

export function askProxy(proxy: URL, options: http.RequestOptions): http.ClientRequest {
  const login = `${decodeURIComponent(proxy.username)}:${decodeURIComponent(proxy.password)}`
  const headers = {
    ...options.headers,
    ...(proxy.username && { 'proxy-authorization': `Basic ${Buffer.from(login).toString('base64')}` }),
  }
  return (proxy.protocol === 'https:' ? https : http).request(proxy.origin, { ...options, headers, agent: false })
}

export async function tunnel(proxy: URL, target: Target): Promise<Duplex> {
  const path = authorityOf(target)
  const request = askProxy(proxy, { method: 'CONNECT', path, headers: { host: path } }).end()
  const [{ statusCode }, socket, head] = await within(request, 'connect')
  if (statusCode === 200) {
    socket.unshift(head)
    return socket
  }
  socket.destroy()
  throw new Error(`the harness's proxy answered ${statusCode}`)
}

/** With `wildcard`, the addresses that were checked are the ones that are used, so a name cannot change in between. */
export async function direct({ host, port }: Target, wildcard: boolean): Promise<Duplex> {
  const addresses = await lookup(host, { all: true })
  if (wildcard) for (const { address } of addresses) refuseOwn(address)
  const socket = connect({
    host,
    port,
    allowHalfOpen: true,
    autoSelectFamily: true,
    lookup: (_host, _options, found) => found(null, addresses),
  })
  await within(socket, 'connect')
  return socket
}

/** A wildcard is for other people's hosts, and must not open this machine or its link. */
export function refuseOwn(address: string): void {
  const own = new BlockList()
  own.addSubnet('0.0.0.0', 8)
  own.addSubnet('127.0.0.0', 8)
  own.addSubnet('169.254.0.0', 16)
  own.addSubnet('::', 127, 'ipv6')
  own.addSubnet('fe80::', 10, 'ipv6')
  for (const each of Object.values(networkInterfaces()).flatMap((list) => list ?? [])) {
    own.addAddress(each.address, isIPv6(each.address) ? 'ipv6' : 'ipv4')
  }
  if (inRanges(own, address)) throw new Refusal('a wildcard does not cover this machine or a link-local address')
}

function within(stream: Duplex | http.ClientRequest, event: string): ReturnType<typeof once> {
  const timer = setTimeout(() => stream.destroy(new Error(`no answer in ${CONNECT_MS / 1000} s`)), CONNECT_MS)
  return once(stream, event).finally(() => clearTimeout(timer))
}

function authorityOf({ host, port }: Target): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`
}
