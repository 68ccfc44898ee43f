import { describe, expect, it } from 'vitest'
import type { ChatMessage } from '../../wire/chat.ts'
import type { Script } from './script.ts'
import { agentFor } from './testing/agent.ts'
import { workTree } from './testing/work-tree.ts'

const append = (word: string) => ({ title: word, command: `echo ${word} | tee -a log` })
const joined = (outputs: string[]) => outputs.join('')
const script: Script = {
  prompts: [
    { prompt: 'Hello.', steps: [], answer: 'Hi.' },
    { prompt: 'Go "on".', steps: [append('a'), append('a')], answer: joined },
    { prompt: 'Go "on".', steps: [append('b')], answer: joined },
    { prompt: 'Read http://lab-web/x.', steps: [append('c')], answer: joined },
  ],
  plan: false,
}

const trailing = (role: ChatMessage['role']) => (messages: ChatMessage[]) => [...messages, { role, content: 'A note.' }]
const renumber = (messages: ChatMessage[]) =>
  messages.map((message) => ({
    ...message,
    tool_calls: message.tool_calls?.map((call) => ({ ...call, id: 'same' })),
    tool_call_id: message.tool_call_id && 'same',
  }))
const quote = (messages: ChatMessage[]) =>
  messages.map((each) => (each.role === 'user' ? { ...each, content: `[noon] ${JSON.stringify(each.content)}` } : each))

describe('a conversation runs each step once', () => {
  it.each([
    ['plainly', {}],
    ['with a trailing system message', { rewrite: trailing('system') }],
    ['with a trailing user message', { rewrite: trailing('user') }],
    ['with a trailing assistant message', { rewrite: trailing('assistant') }],
    ['with rewritten call ids', { rewrite: renumber }],
    ['with prompts that are quoted and dated', { rewrite: quote }],
    ['with every request sent three times', { sends: 3 }],
  ])('%s', (_, habits) => {
    const { shell, read } = workTree()
    const { ask } = agentFor(script, [shell], habits)
    const prompts = ['Hello.', 'Go "on".', 'Go "on".', 'Read http://127.0.0.1:4567/x.']
    expect(prompts.map(ask)).toEqual(['Hi.', 'a\na\n', 'b\n', 'c\n'])
    expect(read('log')).toBe('a\na\nb\nc\n')
  })
})

it("does not take the agent's own follow-up for the next prompt", () => {
  const { ask, called } = agentFor(script, [workTree().shell])
  expect(['Hello.', 'Anything to remember?'].map(ask)).toEqual(['Hi.', 'Hi.'])
  expect(called).toEqual([])
})

it('starts again when a first call without tools turns out to have been for a title', () => {
  const { ask, conversation } = agentFor({ ...script, prompts: script.prompts.slice(1) }, [workTree().shell])
  conversation.reply({ model: 'm', messages: [{ role: 'user', content: 'A title for: Go "on".' }] })
  expect(ask('Go "on".')).toBe('a\na\n')
})

it("recovers a step's output after the history was compacted", () => {
  const { shell, read } = workTree()
  let requests = 0
  const rewrite = (messages: ChatMessage[]): ChatMessage[] =>
    ++requests === 3 ? [{ role: 'user', content: 'A summary.' }] : messages
  const { ask } = agentFor({ ...script, prompts: script.prompts.slice(1) }, [shell], { rewrite })
  expect(ask('Go "on".')).toBe('a\na\n')
  expect(read('log')).toBe('a\na\n')
})
