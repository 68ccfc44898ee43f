import type { Client } from '@modelcontextprotocol/sdk/client/index.js'
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js'
import { CallToolResultSchema, type Tool } from '@modelcontextprotocol/sdk/types.js'
import { messageOf } from '../util/errors.ts'
import { suggest } from '../util/suggest.ts'
import { allPages, listTools, newClient, resultText, untilAborted } from './client.ts'
import { uniqueNames } from './names.ts'

interface Attached {
  server: string
  client: Client
}

export interface CallOutcome {
  text: string
  isError: boolean
}

/** The servers of `LAB_MCP_SERVERS`, as an agent in this process uses them. */
export interface Toolbox extends AsyncDisposable {
  /** By the name that a model is given: `<server>__<tool>` when there are several servers. */
  tools: Map<string, Attached & { tool: Tool }>
  /** Never rejects, except when the signal aborts. */
  call(name: string, args: Record<string, unknown>): Promise<CallOutcome>
  /** What the servers say of themselves: their instructions, then their prompts, then their resources. */
  introduce(): Promise<string[]>
}

export async function openToolbox(env: Readonly<Record<string, string>>, signal: AbortSignal): Promise<Toolbox> {
  const urls: Record<string, string> = JSON.parse(env.LAB_MCP_SERVERS ?? '{}')
  const servers = await Promise.all(
    Object.entries(urls).map(async ([server, url]) => {
      const client = newClient()
      await untilAborted(signal, (options) => client.connect(new StreamableHTTPClientTransport(new URL(url)), options))
      return { server, client, listed: await listTools(client, signal) }
    }),
  )
  const all = servers.flatMap(({ server, client, listed }) => listed.map((tool) => ({ server, client, tool })))
  const tools = uniqueNames(all, ({ server, tool }) => (servers.length > 1 ? `${server}__${tool.name}` : tool.name))

  return {
    tools,
    async call(name, args) {
      const named = all.filter(({ server, tool }) => [tool.name, `${server}__${tool.name}`].includes(name))
      const found = tools.get(name) ?? (named.length === 1 ? named[0] : undefined)
      // A lone server may well have tools that it does not list, and words the refusal itself.
      const client = found?.client ?? (servers.length === 1 ? servers[0]?.client : undefined)
      if (!client) return { text: `There is no tool "${name}". ${suggest(name, [...tools.keys()])}`, isError: true }
      try {
        const params = { name: found?.tool.name ?? name, arguments: args }
        const result = await untilAborted(signal, (options) =>
          client.request({ method: 'tools/call', params }, CallToolResultSchema, options),
        )
        return { text: resultText(result), isError: result.isError === true }
      } catch (error) {
        signal.throwIfAborted()
        return { text: messageOf(error), isError: true }
      }
    },
    introduce: () => introduce(servers, signal),
    async [Symbol.asyncDispose]() {
      await Promise.all(servers.map(({ client }) => client.close()))
    },
  }
}

async function introduce(servers: Attached[], signal: AbortSignal): Promise<string[]> {
  const line = (name: string, description?: string): string => `- ${name}${description ? `: ${description}` : ''}`
  const section = async (
    kind: 'prompts' | 'resources',
    list: (client: Client) => Promise<string[]>,
  ): Promise<string[]> => {
    const offering = servers.filter(({ client }) => client.getServerCapabilities()?.[kind])
    // Some servers announce a listing that they do not implement. The record shows the error.
    const lists = await Promise.all(offering.map(({ client }) => list(client).catch(() => [])))
    return offering.flatMap(({ server }, index) =>
      lists[index]?.length ? [`The ${kind} of ${server}:`, ...lists[index]].join('\n') : [],
    )
  }
  return [
    ...servers.flatMap(({ server, client }) => {
      const instructions = client.getInstructions()?.trim()
      return instructions ? `The instructions of ${server}:\n${instructions}` : []
    }),
    ...(await section('prompts', async (client) =>
      (
        await allPages(signal, client.listPrompts.bind(client))
      ).flatMap(({ prompts }) => prompts.map(({ name, description }) => line(name, description))),
    )),
    ...(await section('resources', async (client) =>
      (
        await allPages(signal, client.listResources.bind(client))
      ).flatMap(({ resources }) => resources.map(({ uri, description }) => line(uri, description))),
    )),
  ]
}
