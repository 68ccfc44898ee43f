import { type ChatMessage, type ChatRequest, textOf } from '../wire/chat.ts'
import { fieldsOf } from '../wire/json.ts'
import { contentOf, isImage, textPart } from '../wire/shared/content.ts'

/** A change that gets a request past an upstream's quirk, so that an agent is not failed for its habits of form. */
export interface Adaptation {
  change: string
  /** Matches the upstream's complaint. */
  complaint: RegExp
  /** Undefined when the request has nothing to change. */
  apply(request: ChatRequest): ChatRequest | undefined
}

/** Fields that a call can do without. */
const OPTIONAL = [
  'max_completion_tokens',
  'store',
  'metadata',
  'user',
  'prompt_cache_key',
  'parallel_tool_calls',
  'stream_options',
]
const UNKNOWN = '(unknown|unrecognized|unexpected|unsupported|not (supported|permitted|allowed))'

export const ADAPTATIONS: readonly Adaptation[] = [
  {
    change: 'later system messages: sent as marked user text',
    complaint:
      /system (message|role|prompt).*(beginning|first|start|only)|only.*system message|must alternate|role 'system' after/is,
    apply: demoteSystemMessages,
  },
  {
    change: 'images: replaced by a placeholder',
    complaint:
      /(image|vision|multi-?modal).*(not support|unsupported|only supported)|(not support|unknown variant|not a|support).{0,20}(image|vision|multi-?modal)/is,
    apply: removeImages,
  },
  {
    change: 'output schema: asked for in words',
    complaint:
      /(response_format|json_schema).*(unavailable|not (be )?support|unsupported)|not support.{0,40}json_schema/is,
    apply: describeSchema,
  },
  {
    change: 'reasoning: sent empty where a tool turn had none',
    complaint: /missing.*reasoning_content|reasoning_content.*(missing|passed back)/is,
    apply: fillReasoning,
  },
  {
    change: 'max_tokens: sent as max_completion_tokens',
    complaint: /max_tokens.*use .?max_completion_tokens/is,
    apply: ({ max_tokens, ...rest }) => (max_tokens ? { ...rest, max_completion_tokens: max_tokens } : undefined),
  },
  {
    change: 'output token cap: left to the upstream',
    complaint: /max_(completion_)?tokens.*(range|too large|at most|less than|maximum|exceed)/is,
    apply: ({ max_tokens, max_completion_tokens, ...rest }) => (max_tokens || max_completion_tokens ? rest : undefined),
  },
  ...OPTIONAL.map((field) => ({
    change: `${field}: unknown to the upstream`,
    complaint: new RegExp(`${UNKNOWN}.*(['"\`]|: )${field}\\b|['"\`]${field}['"\`].*${UNKNOWN}`, 'is'),
    apply: ({ [field]: value, ...rest }: ChatRequest) => (value === undefined ? undefined : (rest as ChatRequest)),
  })),
]

function demoteSystemMessages(request: ChatRequest): ChatRequest | undefined {
  if (!request.messages.slice(1).some(({ role }) => role === 'system')) return undefined
  const messages: ChatMessage[] = []
  for (const given of request.messages) {
    const last = messages.at(-1)
    const later = given.role === 'system' && last !== undefined && last.role !== 'system'
    const message: ChatMessage = later
      ? { role: 'user', content: `<system>\n${textOf(given.content)}\n</system>` }
      : given
    // The templates that refuse a later system message also want the roles to alternate.
    if (last?.role === message.role && ['system', 'user'].includes(last.role)) {
      const parts = [last, message].flatMap(({ content }) =>
        Array.isArray(content) ? content : textPart(content ?? ''),
      )
      messages[messages.length - 1] = { ...last, content: contentOf(parts) }
    } else messages.push(message)
  }
  return { ...request, messages }
}

function describeSchema(request: ChatRequest): ChatRequest | undefined {
  const { json_schema: format } = fieldsOf(request.response_format)
  if (!format) return undefined
  const wish = `Answer with JSON that follows this schema:\n${JSON.stringify(fieldsOf(format).schema ?? {})}`
  const messages: ChatMessage[] = [...request.messages, { role: 'user', content: wish }]
  return { ...request, messages, response_format: { type: 'json_object' } }
}

function fillReasoning(request: ChatRequest): ChatRequest | undefined {
  return mapMessages(request, (message) =>
    message.tool_calls && message.reasoning_content == null ? { ...message, reasoning_content: '' } : message,
  )
}

function removeImages(request: ChatRequest): ChatRequest | undefined {
  return mapMessages(request, (message) => {
    if (!Array.isArray(message.content) || !message.content.some(isImage)) return message
    const parts = message.content.map((part) => (isImage(part) ? textPart('[image omitted: text-only model]') : part))
    return { ...message, content: contentOf(parts) }
  })
}

/** Undefined when no message changes. */
function mapMessages(request: ChatRequest, change: (message: ChatMessage) => ChatMessage): ChatRequest | undefined {
  const messages = request.messages.map(change)
  return messages.some((message, index) => message !== request.messages[index]) ? { ...request, messages } : undefined
}
