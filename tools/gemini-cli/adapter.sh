#!/usr/bin/env bash
set -euo pipefail

mkdir -p ~/.gemini
node - <<'JS' | tee "$LAB_TRACE/settings.json" >~/.gemini/settings.json
const { LAB_MODEL, LAB_CONTEXT_WINDOW, LAB_MCP_SERVERS } = process.env
const servers = Object.entries(JSON.parse(LAB_MCP_SERVERS || '{}'))
// It cannot be told a window, only the share of its own figure at which to compact. That share is a half by default.
const assumed = /^gemma-4-(31b|26b-a4b)-it$/.test(LAB_MODEL) ? 256000 : 1048576
const compressionThreshold = LAB_CONTEXT_WINDOW && LAB_CONTEXT_WINDOW / 2 / assumed
console.log(JSON.stringify({
  // The id becomes part of a URL. The proxy puts the real one on every call.
  model: { name: LAB_MODEL.replace(/[^\w.-]|\.\./g, '-'), compressionThreshold },
  security: { auth: { selectedType: 'gemini-api-key' } },
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  // The other plan tool, write_todos, is offered to Gemini 2 models only.
  experimental: { taskTracker: true },
  mcpServers: Object.fromEntries(servers.map(([name, httpUrl]) => [name, { httpUrl }])),
}, null, 2))
JS

export GOOGLE_GEMINI_BASE_URL="${LAB_BASE_URL%/v1}" GEMINI_API_KEY="$LAB_API_KEY" GEMINI_CLI_TRUST_WORKSPACE=true
if [ "${LAB_PROMPT_INDEX:-1}" -gt 1 ]; then set -- --resume latest; fi
exec gemini --approval-mode yolo "$@" <"$LAB_SCENARIO/prompt.txt"
