#!/usr/bin/env bash
set -euo pipefail

node - <<'JS'
const writeConfig = require(`${process.env.LAB_TOOL}/write-config.cjs`)
const { LAB_BASE_URL, LAB_MODEL, LAB_CONTEXT_WINDOW, LAB_MCP_SERVERS } = process.env
const servers = Object.entries(JSON.parse(LAB_MCP_SERVERS || '{}'))
const contextWindow = Number(LAB_CONTEXT_WINDOW) || undefined
// In a small window, what it reserves and keeps by default would leave nothing to compact.
const quarter = Math.floor(contextWindow / 4)
const compaction = contextWindow && { reserveTokens: Math.min(16384, quarter), keepRecentTokens: Math.min(20000, quarter) }
const models = [{ id: LAB_MODEL, contextWindow }]
const lab = { baseUrl: LAB_BASE_URL, api: 'openai-completions', apiKey: '$LAB_API_KEY', models }
const files = {
  'models.json': { providers: { lab } },
  // --model would read a colon in the id as a thinking level.
  'settings.json': { defaultProvider: 'lab', defaultModel: LAB_MODEL, compaction },
  // Without `direct`, the model reaches MCP tools only by writing scripts.
  'mcp.json': { mcpServers: Object.fromEntries(servers.map(([name, url]) => [name, { url, exposure: 'direct' }])) },
}
for (const [name, config] of Object.entries(files)) writeConfig(`.pi/agent/${name}`, config)
JS

if [ "${LAB_PROMPT_INDEX:-1}" -gt 1 ]; then set -- --continue; fi
exec pi --print "$@" <"$LAB_SCENARIO/prompt.txt"
