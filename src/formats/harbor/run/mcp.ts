import { readFile } from 'node:fs/promises'
import { uniqueNames } from '../../../mcp/names.ts'
import type { Sandbox } from '../../../sandbox/types.ts'
import { LabError } from '../../../util/errors.ts'
import type { McpServer } from '../config.ts'
import { bash, endingOf } from './shell.ts'

const START_SECONDS = 120
const START = `read -r answer < <(NODE_OPTIONS= NODE_USE_ENV_PROXY=1 exec "$LAB_KIT/bin/node" "$LAB_TOOL/mcp-bridge.mjs" 2>/dev/null)
printf %s "$answer"; [[ $answer = http://* ]]`

/**
 * Adapters attach servers by a plain streamable HTTP address. A bridge gives each server one. It runs in the sandbox, as
 * the agent's user and under its network rules, and has greeted every server before the agent starts.
 */
export async function offerServers(
  sandbox: Sandbox,
  servers: readonly McpServer[],
  user?: string,
): Promise<Record<string, string>> {
  if (servers.length === 0) return {}
  const named = [...uniqueNames(servers, ({ name }) => name)]
  await sandbox.writeFiles('tool', { 'mcp-bridge.mjs': await readFile(new URL('mcp-bridge.mjs', import.meta.url)) })
  const env = { BRIDGED_SERVERS: JSON.stringify(Object.fromEntries(named)) }
  const result = await bash(sandbox, START, { user, env, seconds: START_SECONDS })
  if (result.exitCode !== 0)
    throw new LabError('SERVICE_DOWN', `The bridge to the task's MCP servers ${endingOf(result)}`)
  return {
    LAB_MCP_SERVERS: JSON.stringify(
      Object.fromEntries(named.map(([name]) => [name, `${result.stdout.bytes}/${name}`])),
    ),
  }
}
