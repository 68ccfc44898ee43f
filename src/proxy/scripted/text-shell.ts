import { type ChatMessage, type ChatRequest, type ChatTool, textOf } from '../../wire/chat.ts'
import { toolCall } from '../../wire/shared/custom-tool.ts'
import type { Said } from './move.ts'
import type { Script } from './script.ts'
import { quoted } from './shell.ts'

const SHELL: ChatTool = {
  type: 'function',
  function: { name: 'bash', parameters: { type: 'object', properties: { command: { type: 'string' } } } },
}

const block = (fence: string, command: string): string => `\`\`\`${fence}\n${command}\n\`\`\``

/** Some agents run each line of a block by itself, in any `sh`, and a backtick could end the block. */
function oneLine(command: string): string {
  const octal = (character: string): string =>
    [...Buffer.from(character)].map((byte) => `\\0${byte.toString(8).padStart(3, '0')}`).join('')
  const escaped = command.replace(/[\\'`\p{Cc}\p{Zl}\p{Zp}]/gu, (found) => (found === '\n' ? '\\n' : octal(found)))
  return escaped === command ? command : `bash -c "$(printf %b '${escaped}')"`
}

/** The request that a text agent would send if it had a shell tool: its blocks are calls, and what follows is output. */
export function withShellTool(request: ChatRequest, fence: string): ChatRequest {
  const isCall = (message?: ChatMessage): boolean =>
    message?.role === 'assistant' && textOf(message.content).startsWith(`\`\`\`${fence}\n`)
  const messages = request.messages.map((message, at): ChatMessage => {
    if (isCall(message)) return { ...message, tool_calls: [toolCall(`${at}`, 'bash', textOf(message.content))] }
    return isCall(request.messages[at - 1]) ? { ...message, role: 'tool', tool_call_id: `${at - 1}` } : message
  })
  return { ...request, messages, tools: [SHELL] }
}

export function asText({ text, calls }: Said, fence: string): Said {
  const blocks = calls.map((call) => block(fence, oneLine(String(call.arguments.command))))
  return { text: [...(text === undefined ? [] : [text]), ...blocks].join('\n\n'), calls: [] }
}

/** For an agent that shows the model no output: a prompt's steps all go into its closing reply, and run only once. */
export function inOneReply(script: Script, fence: string): Script {
  const prompts = script.prompts.map(({ prompt, steps, answer }, at) => {
    const lines = steps.flatMap((step) => ('command' in step ? `bash -c ${quoted(step.command)} </dev/null` : []))
    const closing = typeof answer === 'string' ? answer : answer(steps.map(() => ''))
    const command = [`mkdir "\${TMPDIR:-/tmp}/lab-prompt-${at + 1}" || exit`, ...lines].join('\n')
    return { prompt, steps: [], answer: lines.length ? `${closing}\n\n${block(fence, oneLine(command))}` : closing }
  })
  return { ...script, prompts }
}
