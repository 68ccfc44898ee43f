import type { IncomingMessage, ServerResponse } from 'node:http'
import { Server } from '@modelcontextprotocol/sdk/server/index.js'
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js'
import { type Progress, type Result, ResultSchema } from '@modelcontextprotocol/sdk/types.js'
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv'
import { IDENTITY, rpcErrorOf, untilAborted } from './client.ts'
import type { Connection } from './connect.ts'
import type { McpRecorder } from './recorder.ts'

// Each `Server` would otherwise build its own, for every request.
const jsonSchemaValidator = new AjvJsonSchemaValidator()

export interface Route {
  connection: Connection
  recorder: McpRecorder
  /** Requests that have no row in the record yet. */
  running: Set<Promise<unknown>>
}

/**
 * Answers one HTTP request from the server's one session, so that its state lasts though the agent reconnects for each
 * prompt. Parameters pass unchecked: refusing them is the server's business.
 */
export async function forward(route: Route, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const { connection, recorder, running } = route
  const { client } = connection
  const { tools, prompts, resources, completions } = client.getServerCapabilities() ?? {}
  const server = new Server(recorder.scrub(client.getServerVersion() ?? IDENTITY), {
    // No stream stays open for subscriptions or changes to a list, so neither is promised.
    capabilities: { tools: tools && {}, prompts: prompts && {}, resources: resources && {}, completions },
    instructions: recorder.scrub(client.getInstructions()),
    jsonSchemaValidator,
  })

  server.fallbackRequestHandler = ({ method, params }, { signal, sendNotification }) => {
    const progressToken = params?._meta?.progressToken
    const onprogress =
      progressToken === undefined
        ? undefined
        : (progress: Progress): void => {
            const update = { ...recorder.scrub(progress), progressToken }
            sendNotification({ method: 'notifications/progress', params: update }).catch(() => {})
          }
    const answer = recorded(route, method, params, () =>
      untilAborted(signal, (options) => client.request({ method, params }, ResultSchema, { ...options, onprogress })),
    ).finally(() => running.delete(answer))
    running.add(answer)
    return answer
  }

  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: undefined })
  response.once('close', () => void server.close())
  await server.connect(transport)
  await transport.handleRequest(request, response)
}

async function recorded(route: Route, method: string, params: unknown, send: () => Promise<Result>): Promise<Result> {
  const record = route.recorder.begin(route.connection.name, method)
  try {
    const result = await send()
    record({ params, result: method.endsWith('/list') ? undefined : result })
    return route.recorder.scrub(result)
  } catch (thrown) {
    const { code, message, data } = rpcErrorOf(thrown)
    record({ params, error: { code, message } })
    throw Object.assign(new Error(), route.recorder.scrub({ code, message, data }))
  }
}
