#!/usr/bin/env bash
set -euo pipefail

node - <<'JS' | tee "$LAB_TRACE/settings.json" >~/lab-settings.json
const { LAB_BASE_URL, LAB_MODEL, LAB_MCP_SERVERS } = process.env
const servers = Object.entries(JSON.parse(LAB_MCP_SERVERS || '{}'))
console.log(JSON.stringify({
  model: LAB_MODEL,
  env: { ANTHROPIC_BASE_URL: LAB_BASE_URL.replace(/\/v1$/, '') },
  mcpServers: Object.fromEntries(servers.map(([name, url]) => [name, { type: 'http', url }])),
}, null, 2))
JS

export ANTHROPIC_BASE_URL="${LAB_BASE_URL%/v1}" ANTHROPIC_API_KEY="$LAB_API_KEY"
# The first counts for a model that it does not know, the second for one that it knows.
if [ -n "${LAB_CONTEXT_WINDOW-}" ]; then
  export CLAUDE_CODE_MAX_CONTEXT_TOKENS="$LAB_CONTEXT_WINDOW" CLAUDE_CODE_AUTO_COMPACT_WINDOW="$LAB_CONTEXT_WINDOW"
fi
if [ "${LAB_PROMPT_INDEX:-1}" -gt 1 ]; then set -- --continue; fi
# It would take a prompt that starts with a slash for a command of its own.
sed '1s|^/| /|' "$LAB_SCENARIO/prompt.txt" >~/lab-prompt.txt
exec claude --print --dangerously-skip-permissions --settings ~/lab-settings.json \
  --mcp-config ~/lab-settings.json --strict-mcp-config "$@" <~/lab-prompt.txt
