#!/usr/bin/env bash
set -euo pipefail

node - <<'JS'
const writeConfig = require(`${process.env.LAB_TOOL}/write-config.cjs`)
const servers = Object.entries(JSON.parse(process.env.LAB_MCP_SERVERS || '{}'))
writeConfig('.copilot/mcp-config.json', {
  mcpServers: Object.fromEntries(servers.map(([name, url]) => [name, { type: 'http', url, tools: ['*'] }])),
})
JS

export COPILOT_PROVIDER_BASE_URL="$LAB_BASE_URL" COPILOT_MODEL="$LAB_MODEL"
if [ -n "${LAB_CONTEXT_WINDOW-}" ]; then export COPILOT_PROVIDER_MAX_PROMPT_TOKENS="$LAB_CONTEXT_WINDOW"; fi
env | grep '^COPILOT_' | sort >"$LAB_TRACE/copilot.env"
export COPILOT_PROVIDER_API_KEY="$LAB_API_KEY"
if [ "${LAB_PROMPT_INDEX:-1}" -gt 1 ]; then set -- --continue; fi
exec copilot --allow-all --no-ask-user --silent "$@" <"$LAB_SCENARIO/prompt.txt"
