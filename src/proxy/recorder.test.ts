import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { chunk, DONE, render, sse, sseText } from '../testing/fake-upstream.ts'
import { DIALECTS, MODES, TOKEN } from './testing/clients.ts'
import { everyByte, failure, hello, KEY, PATHS, pieceSource, rig } from './testing/rig.ts'

const [CHAT] = MODES

describe.each(DIALECTS)('%s', (dialect) => {
  const mode = { dialect, stream: true }

  it('keeps both sides verbatim', async () => {
    const reply = { reasoning: 'Hm', text: 'Sø', calls: [{ id: 'a', name: 'read', args: {} }] }
    const lab = await rig(() => reply)
    const sent = JSON.stringify(hello(dialect, 'Hé'), null, 3)
    const got = await (await lab.post(PATHS[dialect], sent)).text()
    const path = PATHS[dialect].split('?')[0] + (dialect === 'chat' ? '' : ` (from ${dialect})`)
    const [row] = await lab.rows('requests')
    expect(row).toMatchObject({ seq: 1, path, dialect, client_model: 'm', client_bytes: Buffer.byteLength(sent) })
    expect(row.body).toEqual(lab.sent())
    expect(lab.file('agent-req-1.txt')).toBe(sent)
    expect(lab.file('agent-resp-1.txt')).toBe(got)
    expect(lab.file('resp-1.txt')).toBe(await render(reply, true).text())
    expect(await lab.rows('replies')).toMatchObject([{ text: 'Sø', reasoning: 'Hm', tool_calls: [{ id: 'a' }] }])
    expect(await lab.rows('exchanges')).toMatchObject([{ url: PATHS[dialect], status: 200 }])
  })

  it('lists what translation dropped', async () => {
    const [extra, dropped] = {
      chat: [
        { n: 2, top_k: 5, temperature: 1, tools: [{ type: 'web_search' }] },
        ['n', 'top_k', 'temperature: set to 0'],
      ],
      responses: [
        { reasoning: { effort: 'high' }, text: { verbosity: 'low' }, tools: [{ type: 'web_search' }] },
        ['reasoning', 'text.verbosity'],
      ],
      messages: [
        { thinking: { type: 'adaptive' }, metadata: {}, tools: [{ type: 'web_search', name: 'search' }] },
        ['thinking', 'metadata'],
      ],
      gemini: [
        { safetySettings: [], generationConfig: { topK: 5 }, tools: [{ googleSearch: {} }] },
        ['safetySettings', 'generationConfig.topK'],
      ],
    }[dialect]
    const lab = await rig()
    await (await lab.post(PATHS[dialect], { ...hello(dialect), ...extra })).text()
    const tool = `tool of type ${dialect === 'gemini' ? 'googleSearch' : 'web_search'}`
    expect((await lab.rows('requests'))[0].dropped.toSorted()).toEqual([...dropped, tool].toSorted())
  })

  it('scrubs the key from prompts, replies and headers, however the bytes are split', async () => {
    const call = { index: 0, id: 'a', function: { name: 'read', arguments: JSON.stringify({ KEY }) } }
    const body = sseText(chunk({ reasoning_content: KEY, content: `Key: ${KEY}.`, tool_calls: [call] }, 'stop'), DONE)
    const source = pieceSource(() => everyByte(body), { 'x-echo': KEY })
    const lab = await rig(undefined, { source })
    const reply = await lab.ask(mode, { prompt: `${KEY} ${encodeURIComponent(KEY)}` })
    expect(reply).toMatchObject({ text: 'Key: [redacted].', calls: [{ args: { KEY: '[redacted]' } }] })
    await lab.proxy.close()
    expect(lab.everythingWritten()).not.toMatch(/0123456789/)
  })

  it('scrubs a key that the model spells out over several events', async () => {
    const spelled = (render) => [KEY.slice(0, 9), KEY.slice(9, 17), KEY.slice(17)].map((piece) => chunk(render(piece)))
    const args = (text) => ({ tool_calls: [{ index: 0, id: 'a', function: { name: 'read', arguments: text } }] })
    const thought = (text) => ({ reasoning: text })
    const text = [...spelled(thought), ...spelled((content) => ({ content }))]
    const lab = await rig(() => sse(...text, chunk(args('{"k":"')), ...spelled(args), chunk(args('"}'), 'stop'), DONE))
    expect(await lab.ask(mode)).toMatchObject({ reasoning: '[redacted]', text: '[redacted]' })
    await lab.proxy.close()
    expect(lab.everythingWritten()).not.toContain(KEY.slice(17))
  })

  it('scrubs the key from an error that quotes it', async () => {
    const lab = await rig(() => Response.json({ error: { message: `Incorrect API key: ${KEY}` } }, { status: 401 }))
    expect((await failure(lab.ask(mode))).message).toContain('key: [redacted]')
    expect((await lab.proxy.close()).halt.message).toContain('key: [redacted]')
    expect(lab.everythingWritten()).not.toContain(KEY)
  })

  it("neither records nor forwards the client's credential", async () => {
    const lab = await rig()
    await lab.ask(mode)
    await (await lab.post(`${PATHS.gemini}&key=${TOKEN}`, hello('gemini'))).text()
    await lab.proxy.close()
    expect(lab.everythingWritten() + JSON.stringify(lab.upstream.requests)).not.toContain(TOKEN)
  })
})

describe.each([
  ['reasoning_details', (text) => chunk({ reasoning_details: [{ type: 'reasoning.text', text }] })],
  ['logprobs', (token) => ({ choices: [{ delta: { content: token }, logprobs: { content: [{ token }] } }] })],
])('%s for a chat client', (_, piece) => {
  const replyTo = async (...pieces) => {
    const lab = await rig(() => sse(...pieces.map(piece), chunk({}, 'stop'), DONE))
    const got = await (await lab.post(PATHS.chat, hello('chat'))).text()
    await lab.proxy.close()
    const repeated = [...got.matchAll(/"(?:text|token)":"(.*?)"/g)].map(([, text]) => text)
    return { got, repeated, written: lab.everythingWritten() }
  }

  it('do not spell out the key', async () => {
    const { got, repeated, written } = await replyTo('Key: ', KEY.slice(0, 9), KEY.slice(9, 17), KEY.slice(17))
    expect(repeated).toEqual(['Key: '])
    expect(got).toContain('[redacted]')
    expect(written).not.toContain(KEY.slice(17))
  })

  it('come whole and in order when they only begin like the key', async () => {
    const pieces = ['Two tas', 'k', 's and ', 'risk']
    expect((await replyTo(...pieces)).repeated).toEqual(pieces)
  })
})

it('writes each call as it ends, not when the proxy closes', async () => {
  const lab = await rig()
  await lab.ask(CHAT)
  await expect.poll(() => lab.rowsNow('latency'), { timeout: 60_000 }).toHaveLength(1)
  expect(lab.file('resp-1.txt')).toContain('Hello!')
})

it('keeps the start of a very long reply in replies.jsonl, and all of it in the raw file', async () => {
  const text = 'x'.repeat(2 ** 20 + 5)
  const lab = await rig(() => ({ text }))
  expect((await lab.ask(CHAT)).text).toHaveLength(text.length)
  const [row] = await lab.rows('replies')
  expect([row.cut, row.text.length, lab.file('resp-1.txt').includes(text)]).toEqual([true, 2 ** 20, true])
})

it('halts, naming the folder, when the trace cannot be written', async () => {
  const lab = await rig()
  mkdirSync(join(lab.dir, 'resp-1.txt'))
  await lab.ask(CHAT)
  expect(await lab.proxy.halted).toEqual({ kind: 'storage', message: expect.stringContaining(lab.dir) })
})
