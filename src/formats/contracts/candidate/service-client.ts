import { stringify } from 'lossless-json'
import type { MethodListing } from '../service/dispatcher.ts'
import type { Reply } from '../types.ts'

export interface ServiceClient {
  methods: MethodListing[]
  call(method: string, args: unknown): Promise<Reply>
  close(): Promise<void>
}

/** Carries a candidate's calls to the scenario's service, over the transport that an agent would use. */
export async function connectService(
  env: Readonly<Record<string, string>>,
  signal: AbortSignal,
): Promise<ServiceClient> {
  const { LAB_SERVICE_URL: url, LAB_SERVICE_TRANSPORT: transport } = env
  if (url) return transport === 'mcp' ? overMcp(url, signal) : overHttp(url, signal)
  const refusal = { code: 'unknown_method', message: 'This scenario has no service.' }
  return { methods: [], call: async () => ({ refusal }), close: async () => {} }
}

async function overHttp(url: string, signal: AbortSignal): Promise<ServiceClient> {
  return {
    methods: (await (await fetch(`${url}/`, { signal })).json()).methods,
    async call(method, args) {
      // A signal of its own, or listeners would pile up on the attempt's.
      const init = { method: 'POST', body: stringify(args), signal: AbortSignal.any([signal]) }
      return (await fetch(`${url}/${method}`, init)).json()
    },
    async close() {},
  }
}

async function overMcp(url: string, signal: AbortSignal): Promise<ServiceClient> {
  const [
    { listTools, newClient, resultText, untilAborted },
    { StreamableHTTPClientTransport },
    { CallToolResultSchema },
  ] = await Promise.all([
    import('../../../mcp/client.ts'),
    import('@modelcontextprotocol/sdk/client/streamableHttp.js'),
    import('@modelcontextprotocol/sdk/types.js'),
  ])
  const client = newClient()
  await untilAborted(signal, (options) => client.connect(new StreamableHTTPClientTransport(new URL(url)), options))
  return {
    methods: (await listTools(client, signal)) as MethodListing[],
    async call(name, args) {
      // The SDK cannot send a bigint. Rounded, it is still past 2^53, and is refused as it is over HTTP.
      const json = JSON.stringify({ name, arguments: args }, (_, part) =>
        typeof part === 'bigint' ? Number(part) : part,
      )
      const request = { method: 'tools/call', params: JSON.parse(json) }
      return JSON.parse(
        resultText(await untilAborted(signal, (options) => client.request(request, CallToolResultSchema, options))),
      )
    },
    close: () => client.close(),
  }
}
