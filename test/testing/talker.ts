import type { FakeReply, UpstreamRequest } from '../../src/testing/fake-upstream.ts'

/** An agent that takes all the turns it is allowed, and adds 4 kB of new tool output to its history in each. */
export const talker: Record<string, string> = {
  'tools/talker/adapter.sh': 'exec node "$LAB_TOOL/talk.mjs"',
  'tools/talker/talk.mjs': `
const { LAB_BASE_URL, LAB_API_KEY, LAB_MAX_TURNS } = process.env
const WORDS = 'the a of to in is for if else while list map key row line text read write open close count "ok" é'.split(' ')
let state = 7
const pick = (below) => (state = (state * 16807) % 2147483647) % below
function output(length) {
  let text = ''
  while (text.length < length) text += WORDS[pick(WORDS.length)] + (pick(5) ? ' ' : \`.\${pick(1000)}\\n\`)
  return text
}
const messages = [{ role: 'system', content: output(2000) }, { role: 'user', content: 'Read every file.' }]
const tools = [{ type: 'function', function: { name: 'bash', parameters: { type: 'object' } } }]
for (let turn = 0; turn < Number(LAB_MAX_TURNS); turn++) {
  const response = await fetch(\`\${LAB_BASE_URL}/chat/completions\`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', authorization: \`Bearer \${LAB_API_KEY}\` },
    body: JSON.stringify({ model: 'any', messages, tools }),
  })
  const { message } = (await response.json()).choices[0]
  messages.push(message, { role: 'tool', tool_call_id: message.tool_calls[0].id, content: output(4000) })
}`,
}

export function talkerModel({ body }: UpstreamRequest): FakeReply {
  const turn = body.messages.length / 2
  const usage = { prompt_tokens: 1000 * turn, completion_tokens: 20, total_tokens: 1000 * turn + 20 }
  return { text: 'Next.', calls: [{ id: `call_${turn}`, name: 'bash', args: { command: `cat file-${turn}` } }], usage }
}
