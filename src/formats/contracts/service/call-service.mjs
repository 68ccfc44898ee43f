// Calls this task's service, over whichever transport it has, and prints the reply as one line of JSON.
//   node call-service.mjs                 lists the methods
//   node call-service.mjs METHOD [JSON]   calls one; the JSON is sent as it is written
import { request } from 'node:http'
import { text } from 'node:stream/consumers'

const { LAB_SERVICE_URL: url, LAB_SERVICE_TRANSPORT: transport } = process.env
const [method, json = '{}'] = process.argv.slice(2)
const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' }

function send(verb, target, body) {
  return new Promise((resolve, reject) =>
    request(target, { method: verb, headers }, resolve).on('error', reject).end(body),
  )
}

async function rpc(name, params) {
  const response = await send('POST', url, `{"jsonrpc":"2.0","id":1,"method":"${name}","params":${params}}`)
  const body = await text(response)
  const { result, error } = JSON.parse([...body.matchAll(/^data: (\{.*)/gm)].at(-1)?.[1] ?? body)
  if (error) throw new Error(error.message)
  return result
}

async function overMcp() {
  const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'call-service', version: '1' } }
  headers['mcp-protocol-version'] = (await rpc('initialize', JSON.stringify(hello))).protocolVersion
  await text(await send('POST', url, '{"jsonrpc":"2.0","method":"notifications/initialized"}'))
  if (!method) return JSON.stringify({ methods: (await rpc('tools/list', '{}')).tools })
  return (await rpc('tools/call', `{"name":${JSON.stringify(method)},"arguments":${json}}`)).content[0].text
}

async function overHttp() {
  return text(await (method ? send('POST', `${url}/${encodeURIComponent(method)}`, json) : send('GET', `${url}/`)))
}

try {
  if (!url) throw new Error('LAB_SERVICE_URL is not set.')
  JSON.parse(json)
  console.log(await (transport === 'mcp' ? overMcp() : overHttp()))
} catch (error) {
  console.error(`call-service: ${error.message}`)
  process.exitCode = 1
}
