import type { ChatRequest } from '../../wire/chat.ts'
import { toolCall } from '../../wire/shared/custom-tool.ts'
import { HaltError } from '../halt-error.ts'
import { bytesOf, madeReply } from '../made-reply.ts'
import { sideReply } from '../scripted/side-reply.ts'
import type { ModelReply, ModelSource } from '../types.ts'
import { changedInstructions, differenceOf, newsOf } from './difference.ts'
import { lineReader } from './lines.ts'
import { type Asked, askedIn } from './question.ts'
import type { Question, RecordedCall, Recording } from './recording.ts'
import { Values } from './values.ts'

/** Endings that came from outside the agent, which would have gone on to make more calls. */
const LIMITS = ['tokens', 'cost', 'timeout'] as const

/** From the weightiest: what makes a recorded call the one that a request stands for. */
const LIKENESS: Record<Question['kind'], (keyof Question)[]> = {
  turn: ['thread', 'depth', 'news', 'history', 'after', 'system'],
  side: ['system', 'news', 'depth'],
}

/** Plays one attempt's replies, each once, to the requests that they answered. It never calls a model. */
export class RecordedSource implements ModelSource {
  readonly kind = 'recorded'
  /** Differences that did not end the replay. */
  readonly notes = new Set<string>()
  readonly #recording: Recording
  readonly #loose: boolean
  readonly #unplayed: Set<RecordedCall>
  readonly #read = lineReader()
  readonly #values = new Values()
  #calls = 0

  /** A `loose` replay goes on when a request's text differs, as long as the recording has a reply at its place. */
  constructor(recording: Recording, { loose = false } = {}) {
    this.#recording = recording
    this.#loose = loose
    this.#unplayed = new Set(recording.calls)
  }

  async complete(request: ChatRequest, { kind }: { kind: Question['kind'] }): Promise<ModelReply> {
    const number = ++this.#calls
    const asked = askedIn(request, kind, this.#read)
    const call = this.#nearest(asked.question)
    if (kind === 'side' && call?.system !== asked.question.system && call?.news !== asked.question.news) {
      this.notes.add('A side call that is not in the recording was given a placeholder.')
      return madeReply({ text: sideReply(request), finish_reason: 'stop' }, request)
    }
    if (!call) throw this.#pastTheEnd(number, asked)
    if (kind === 'turn') this.#compare(number, call, asked)
    this.#unplayed.delete(call)
    this.#values.learn(call.values, asked.lines)
    return this.#play(call, request)
  }

  /** For an agent that has stopped by itself: did the recorded one go on? */
  shortfall(): string | undefined {
    const left = [...this.#unplayed].filter(({ kind }) => kind === 'turn').length
    if (left === 0) return undefined
    return `The agent left the recording at call ${this.#calls + 1}. It stopped, with ${left} of the recorded turns to go.`
  }

  #nearest(question: Question): RecordedCall | undefined {
    const candidates = [...this.#unplayed].filter(({ kind }) => kind === question.kind)
    return LIKENESS[question.kind].reduce((left, key) => {
      const alike = left.filter((call) => call[key] === question[key])
      return alike.length > 0 ? alike : left
    }, candidates)[0]
  }

  #compare(number: number, call: RecordedCall, asked: Asked): void {
    const differs = (key: keyof Question): boolean => call[key] !== asked.question[key]
    const departure = (what: string): HaltError =>
      new HaltError('diverged', `The agent left the recording at call ${number}. ${what}`)
    if (differs('depth') || (!this.#loose && (differs('news') || differs('history')))) {
      throw departure(differenceOf(call, asked))
    }
    if (differs('news')) this.notes.add(`Call ${number} is not as recorded. ${differenceOf(call, asked)}`)
    const gone = Object.keys(call.tools ?? {}).find((name) => !Object.hasOwn(asked.tools, name) && this.#isUsed(name))
    if (gone) throw departure(`It no longer offers the tool "${gone}", which the recorded model called.`)
    for (const note of changedInstructions(call, asked)) this.notes.add(note)
  }

  #isUsed(tool: string): boolean {
    return [...this.#unplayed].some(({ reply }) => 'finish' in reply && reply.calls?.some(({ name }) => name === tool))
  }

  #pastTheEnd(number: number, asked: Asked): HaltError {
    const limit = LIMITS.find((each) => each === this.#recording.ending)
    if (limit) return new HaltError(limit, `The recording ends before call ${number}, where it was stopped (${limit}).`)
    const what = `The agent left the recording at call ${number}. The recorded one made no further turn.`
    return new HaltError('diverged', `${what} It now sends:\n${newsOf(asked)}`)
  }

  #play({ reply, usage }: RecordedCall, request: ChatRequest): ModelReply {
    if ('status' in reply) return { status: reply.status, headers: {}, body: bytesOf(reply.error) }
    const update = (text: string): string => this.#values.update(text)
    const made = madeReply(
      {
        text: reply.text && update(reply.text),
        reasoning: reply.reasoning,
        tool_calls: reply.calls?.map((call) => toolCall(call.id, call.name, update(call.arguments))),
        finish_reason: reply.finish,
        usage: usage && {
          prompt_tokens: usage.prompt,
          completion_tokens: usage.completion,
          total_tokens: usage.prompt + usage.completion,
          prompt_tokens_details: { cached_tokens: usage.cached, cache_write_tokens: usage.cache_write },
          completion_tokens_details: { reasoning_tokens: usage.reasoning },
        },
      },
      request,
    )
    if (usage?.estimated) made.headers['x-lab-usage-quality'] = 'estimated'
    return made
  }
}
