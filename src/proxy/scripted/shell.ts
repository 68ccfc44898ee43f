import { toolKind } from '../../trace/tool-kinds.ts'
import { objectFor } from './instance.ts'
import { fieldsOf, type Schema } from './json-schema.ts'
import type { Call, Moves } from './move.ts'
import { textsIn } from './results.ts'
import type { AgentToolNames } from './script.ts'
import type { Handle, Toolbox } from './toolbox.ts'

const PATIENCE_SECONDS = 300
const MAX_WAITS = 10
const WAIT_OUTPUT_BYTES = 8000

function commandField(schema: Schema): [string, Schema] | undefined {
  const fields = fieldsOf(schema).filter(([, field]) => !field.enum && /string|array/.test(String(field.type)))
  return (
    fields.find(([name]) => /^(command|cmd|script|code)s?(_?line)?$/i.test(name)) ??
    fields.find(([name]) => schema.required?.includes(name))
  )
}

export function isShell(names: AgentToolNames): (name: string) => boolean {
  return (name) => toolKind(name, names) === 'shell'
}

/** Of the shells that take a command, one that the manifest names comes first. */
export function shellAmong(shells: Handle[], names: AgentToolNames): Handle | undefined {
  const usable = shells.filter((tool) => commandField(tool.schema))
  return usable.find((tool) => names.shell.includes(tool.name)) ?? usable[0]
}

export function quoted(script: string): string {
  return `'${script.replaceAll("'", String.raw`'\''`)}'`
}

/** Long values for the fields that say how soon the tool gives up on a command. */
function patience(schema: Schema): Record<string, number> {
  const fields = fieldsOf(schema).filter(
    ([name, field]) => /timeout|yield/i.test(name) && /number|integer/.test(String(field.type)),
  )
  return Object.fromEntries(
    fields.map(([name, { description = '', maximum = Infinity }]) => {
      const inMs = /(_ms|Ms)$/.test(name) || (!/sec/i.test(name) && /millisecond|\bms\b/i.test(description))
      return [name, Math.min(PATIENCE_SECONDS * (inMs ? 1000 : 1), maximum)]
    }),
  )
}

export function callFor(shell: Handle, title: string, command: string): Call {
  const [name = 'command', field] = commandField(shell.schema) ?? []
  const asList = name.endsWith('s') ? [command] : ['bash', '-c', command]
  const given = { [name]: field?.type === 'array' ? asList : command, ...patience(shell.schema) }
  return shell.call(objectFor(shell.schema, title, given))
}

/**
 * Runs a step in a bash of its own, and gives its output; undefined if it never ran to its end. Many shell tools return
 * while a slow command still runs, each in its own words, so the step writes to a log and ends it with a line of ours.
 */
export function* runStep(
  toolbox: Toolbox,
  shell: Handle,
  step: { number: number; title: string; command: string },
): Moves<string | undefined> {
  const label = `step ${step.number}`
  const log = `"\${TMPDIR:-/tmp}/lab-step-${step.number}"`
  const run = `{ echo "[${label}]"; bash -c ${quoted(step.command)} </dev/null; echo "[${label} exited $?]"; } >${log} 2>&1; cat ${log}`
  const ended = `tail -n 1 ${log} | grep -q '${label} exited'`
  const wait = `if [ -e ${log} ]; then until ${ended}; do sleep 1; done; tail -c ${WAIT_OUTPUT_BYTES} ${log}; else echo "[${label} never" "started]"; fi`

  let call = callFor(shell, step.title, run)
  for (let waits = 0; waits <= MAX_WAITS; waits++) {
    const [result = ''] = yield* toolbox.use([call])
    for (const text of textsIn(result)) {
      const end = text.search(new RegExp(String.raw`\[${label} exited \d+\]`))
      if (end >= 0) return text.slice(0, end).split(`[${label}]\n`).at(-1)
    }
    if (result.includes(`[${label} never started]`)) break
    call = callFor(shell, `Wait for ${label}`, wait)
  }
  return undefined
}
