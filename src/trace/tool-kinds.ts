export type ToolKind = 'shell' | 'plan' | 'subagent' | 'other'

type Names = Readonly<Record<Exclude<ToolKind, 'other'>, readonly string[]>>

const KINDS = ['shell', 'plan', 'subagent'] as const

const COMMON: Names = {
  shell: [
    'bash',
    'shell',
    'exec',
    'terminal',
    'exec_command',
    'execute_bash',
    'execute_command',
    'run_command',
    'run_shell_command',
    'run_terminal_cmd',
    'shell_command',
  ],
  plan: [
    'todowrite',
    'todo_write',
    'write_todos',
    'todo',
    'update_plan',
    'create_plan',
    'plan',
    'planning',
    'enter_plan_mode',
    'exit_plan_mode',
    'taskcreate',
    'taskupdate',
    'add_task',
  ],
  subagent: [
    'task',
    'agent',
    'subagent',
    'subagents',
    'invoke_agent',
    'dispatch_agent',
    'delegate_task',
    'spawn_agent',
  ],
}

/** A name without its namespace, which is joined on with two underscores. An MCP server's tools keep theirs. */
function ownName(name: string): string {
  return name.startsWith('mcp_') ? name : (name.split('__').at(-1) ?? name)
}

/** What a tool is for, in any letter case. The names from an agent's manifest beat the common ones. */
export function toolKind(name: string, names: Names): ToolKind {
  const whole = name.toLowerCase()
  const listed = KINDS.find((kind) => names[kind].some((each) => [whole, ownName(whole)].includes(each.toLowerCase())))
  return listed ?? KINDS.find((kind) => COMMON[kind].includes(whole)) ?? 'other'
}

/** Some agents hide tools behind one that calls any of them by id. */
export const DISPATCHER = /^(tool_?call|call_?tool)$/i

/** The name of the tool that a call reaches: its own, or the last part of the id that a dispatcher is given. */
export function calledName(name: string, args: unknown): string {
  if (!DISPATCHER.test(name) || typeof args !== 'object' || args === null) return name
  const id = ['id', 'name', 'tool'].map((key) => Reflect.get(args, key)).find((value) => typeof value === 'string')
  return id?.split(':').at(-1) ?? name
}
