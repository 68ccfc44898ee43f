import { type Fields, fieldsOf, isFields, listOf, stringOf } from '../json.ts'
import type { Piece, ToolNamer } from '../protocol.ts'
import { finishOf } from '../reply/finish.ts'
import { stateOf } from '../shared/encoding.ts'

export function geminiDecoder(nameOf: ToolNamer): (event: Fields) => Piece {
  let calls = 0
  const callOf = ({ functionCall, thoughtSignature: thought_signature }: Fields): Fields => {
    const { id, name, args } = fieldsOf(functionCall)
    return {
      index: calls++,
      id,
      function: { name: nameOf(stringOf(name)), arguments: args ?? {} },
      // As Google's chat endpoint gives it.
      extra_content: thought_signature && { google: { thought_signature } },
    }
  }
  return ({ error, candidates, promptFeedback, usageMetadata: usage }) => {
    if (error) return { error, usage }
    const [candidate = {}] = listOf(candidates)
    const parts = listOf(fieldsOf(candidate.content).parts)
    const said = parts.filter(({ functionCall }) => !isFields(functionCall))
    const joined = (thought: boolean): string =>
      said.map((part) => (Boolean(part.thought) === thought ? stringOf(part.text) : '')).join('')
    const blocked = stringOf(fieldsOf(promptFeedback).blockReason)
    return {
      output: parts.length > 0,
      text: joined(false),
      reasoning: joined(true),
      calls: parts.filter(({ functionCall }) => isFields(functionCall)).map(callOf),
      state: said.flatMap(({ thoughtSignature }) => (thoughtSignature ? stateOf('gemini', { thoughtSignature }) : [])),
      usage,
      ...(blocked ? { finish: 'content_filter', withheld: blocked } : finishOf(stringOf(candidate.finishReason))),
    }
  }
}
