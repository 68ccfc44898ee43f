import { type Fields, fieldsOf, listOf, stringOf, without } from '../json.ts'

/** Keeps the tools that the agent runs itself. A choice among tools goes with any that it could have named. */
export function keepOwnTools(holder: Fields, isOwn: (tool: Fields) => boolean, dropped: Set<string>): Fields {
  const hosted = listOf(holder.tools).filter((tool) => !isOwn(tool))
  if (hosted.length === 0) return holder
  for (const { type } of hosted) dropped.add(`tool of type ${stringOf(type)}`)
  const tools = listOf(holder.tools).filter(isOwn)
  if (tools.length === 0) return without(holder, 'tools', 'tool_choice', 'parallel_tool_calls')
  const choice = fieldsOf(holder.tool_choice)
  const named = hosted.some(({ type, name }) => type === choice.type || (name && name === choice.name))
  return { ...(named ? without(holder, 'tool_choice') : holder), tools }
}
