import { createServer, type IncomingMessage, request, type ServerResponse } from 'node:http'
import { type Duplex, duplexPair, pipeline } from 'node:stream'
import { messageOf } from '../../util/errors.ts'
import { splice } from '../supervisor/relay.ts'
import type { Egress } from '../types.ts'
import { type Allowlist, parseAllowlist, plainHost } from './allowlist.ts'
import { askProxy, direct, proxyFor, Refusal, refuseOwn, type Target, tunnel } from './outward.ts'

interface GateOptions {
  /** What serves that target in the sandbox itself, for a client that does not honour NO_PROXY. */
  inner(target: Target): ((connection: Duplex) => void) | undefined
  onEgress?: (egress: Egress) => void
}

/** The HTTP proxy through which a sandbox reaches the hosts that it is allowed. It resolves no name that is not. */
export class Gate {
  readonly #options: GateOptions
  readonly #open = new Map<Duplex, Target>()
  readonly #server = createServer({ requestTimeout: 0 }, (incoming, response) => void this.#forward(incoming, response))
  #allowlist: Allowlist = () => undefined

  constructor(options: GateOptions) {
    this.#options = options
    this.#server.on('connect', (incoming, client, head) => void this.#connect(incoming, client, head))
  }

  accept(connection: Duplex): void {
    this.#server.emit('connection', connection)
  }

  allow(hosts: readonly string[]): void {
    this.#allowlist = parseAllowlist(hosts)
    for (const [stream, { host, port }] of this.#open) if (!this.#allowlist(host, port)) stream.destroy()
  }

  async #connect({ url }: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    try {
      // This scheme has no default port, which would vanish from the URL.
      const target = targetOf(`tunnel://${url}`, 443)
      const far = await this.#reach(target, client, (wildcard) => {
        const proxy = proxyFor('https', target)
        return proxy ? tunnel(proxy, target) : direct(target, wildcard)
      })
      client.write('HTTP/1.1 200 Connection Established\r\n\r\n')
      far.write(head)
      splice(client, far)
    } catch (error) {
      const status = error instanceof Refusal ? '403 Forbidden' : '502 Bad Gateway'
      client.end(`HTTP/1.1 ${status}\r\nconnection: close\r\n\r\n${messageOf(error)}\n`)
    }
  }

  async #forward(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const fail = (error: unknown): unknown =>
      response.headersSent
        ? response.destroy()
        : response.writeHead(error instanceof Refusal ? 403 : 502).end(`${messageOf(error)}\n`)
    try {
      const { method, url = '' } = incoming
      if (!/^http:\/\//i.test(url)) throw new Refusal('only http:// addresses and CONNECT are served')
      const target = targetOf(url, 80)
      const { host, origin, pathname, search } = new URL(url)
      const { 'proxy-authorization': _login, 'proxy-connection': _hop, connection: _own, ...rest } = incoming.headers
      const options = { method, path: pathname + search, headers: { ...rest, host } }
      const proxy = this.#options.inner(target) ? undefined : proxyFor('http', target)
      const far = await this.#reach(target, incoming.socket, async (wildcard) =>
        proxy ? undefined : direct(target, wildcard),
      )
      const outgoing = proxy
        ? askProxy(proxy, { ...options, path: origin + options.path })
        : request({ ...options, createConnection: () => far })
      outgoing.on('error', fail).on('response', (answer) => {
        const { connection: _theirs, 'keep-alive': _alive, ...headers } = answer.headers
        pipeline(answer, response.writeHead(Math.max(answer.statusCode ?? 502, 100), headers), () => {})
      })
      response.on('close', () => outgoing.destroy())
      incoming.pipe(outgoing)
    } catch (error) {
      fail(error)
    }
  }

  async #reach<T>(target: Target, client: Duplex, open: (wildcard: boolean) => Promise<T>): Promise<T | Duplex> {
    const { inner, onEgress } = this.#options
    const accept = inner(target)
    if (accept) {
      const [near, far] = duplexPair()
      accept(far)
      return near
    }
    try {
      const match = this.#allowlist(target.host, target.port)
      if (!match) throw new Refusal(`${target.host} is not among the hosts that this task may reach`)
      if (match === 'wildcard') refuseOwn(target.host)
      if (!this.#open.has(client)) client.once('close', () => this.#open.delete(client))
      this.#open.set(client, target)
      const far = await open(match === 'wildcard')
      onEgress?.({ ...target, outcome: 'allowed' })
      return far
    } catch (error) {
      onEgress?.({ ...target, outcome: error instanceof Refusal ? 'refused' : 'failed', reason: messageOf(error) })
      throw error
    }
  }
}

function targetOf(url: string, defaultPort: number): Target {
  const parsed = URL.canParse(url) ? new URL(url) : undefined
  const host = plainHost(parsed?.hostname ?? '')
  if (!host || host.length > 253) throw new Refusal('the request names no host')
  return { host, port: Number(parsed?.port || defaultPort) }
}
