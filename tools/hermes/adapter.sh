#!/usr/bin/env bash
set -euo pipefail

node - <<'JS'
const writeConfig = require(`${process.env.LAB_TOOL}/write-config.cjs`)
const { LAB_BASE_URL, LAB_MODEL, LAB_CONTEXT_WINDOW, LAB_MCP_SERVERS } = process.env
const servers = Object.entries(JSON.parse(LAB_MCP_SERVERS || '{}'))
const context_length = Number(LAB_CONTEXT_WINDOW) || undefined
writeConfig('.hermes/config.yaml', {
  model: { provider: 'custom', base_url: LAB_BASE_URL, default: LAB_MODEL, api_key: '${LAB_API_KEY}', context_length },
  // Each of these three downloads something at run time.
  security: { tirith_enabled: false, allow_lazy_installs: false },
  model_catalog: { enabled: false },
  // After ten calls it would start a review of the session in the background, and exit in the middle of it.
  skills: { creation_nudge_interval: 0 },
  memory: { nudge_interval: 0 },
  mcp_servers: Object.fromEntries(servers.map(([name, url]) => [name, { url }])),
  // By default it waits 1.5 s for the servers, then goes on without their tools.
  mcp_discovery_timeout: 60,
})
JS

if [ "${LAB_PROMPT_INDEX:-1}" -gt 1 ]; then set -- --continue; fi
exec hermes chat --yolo --quiet --query="$(cat "$LAB_SCENARIO/prompt.txt")" "$@"
