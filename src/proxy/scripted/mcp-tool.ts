import { fieldsOf } from './json-schema.ts'
import type { Moves } from './move.ts'
import type { Handle, Toolbox } from './toolbox.ts'

function plain(name: string): string {
  return `_${name.toLowerCase().replace(/[^a-z\d]/g, '_')}`
}

/**
 * Agents put their own prefix on an MCP tool, and some turn its punctuation into underscores. Where several names end
 * alike, the best has the fields that the step fills, and then the shortest name.
 */
export function* findMcpTool(
  toolbox: Toolbox,
  step: { tool: string; arguments: Record<string, unknown> },
): Moves<Handle | undefined> {
  const tools = yield* toolbox.find((name) => plain(name).endsWith(plain(step.tool)), [step.tool])
  const fit = (tool: Handle): number => fieldsOf(tool.schema).filter(([name]) => name in step.arguments).length
  return tools.sort((a, b) => fit(b) - fit(a) || a.name.length - b.name.length)[0]
}
