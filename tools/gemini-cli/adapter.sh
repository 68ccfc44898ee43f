#!/usr/bin/env bash
set -euo pipefail

node - <<'JS'
const writeConfig = require(`${process.env.LAB_TOOL}/write-config.cjs`)
const { LAB_MODEL, LAB_CONTEXT_WINDOW, LAB_MCP_SERVERS } = process.env
const servers = Object.entries(JSON.parse(LAB_MCP_SERVERS || '{}'))
// It cannot be told a window, only the share of its own figure at which to compact. That share is a half by default.
const assumed = /^gemma-4-(31b|26b-a4b)-it$/.test(LAB_MODEL) ? 256000 : 1048576
const compressionThreshold = LAB_CONTEXT_WINDOW && LAB_CONTEXT_WINDOW / 2 / assumed
writeConfig('.gemini/settings.json', {
  // The id becomes part of a URL. The proxy puts the real one on every call.
  model: { name: LAB_MODEL.replace(/[^\w.-]|\.\./g, '-'), compressionThreshold },
  security: { auth: { selectedType: 'gemini-api-key' } },
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
  // The other plan tool, write_todos, is offered to Gemini 2 models only.
  experimental: { taskTracker: true },
  mcpServers: Object.fromEntries(servers.map(([name, httpUrl]) => [name, { httpUrl }])),
})
JS

export GOOGLE_GEMINI_BASE_URL="${LAB_BASE_URL%/v1}" GEMINI_API_KEY="$LAB_API_KEY" GEMINI_CLI_TRUST_WORKSPACE=true
# It summarises only up to a prompt. Within one it masks old outputs: all but 50,000 tokens, once 30,000 more are there.
# Only these flags change the two figures.
if [ -n "${LAB_CONTEXT_WINDOW-}" ] && [ "$LAB_CONTEXT_WINDOW" -lt 160000 ]; then
  export GEMINI_EXP=~/.gemini/flags.json
  printf '{"flags": [{"flagId": 45758817, "intValue": "%d"}, {"flagId": 45758818, "intValue": "%d"}]}\n' \
    $((LAB_CONTEXT_WINDOW * 5 / 16)) $((LAB_CONTEXT_WINDOW * 3 / 16)) | tee "$LAB_TRACE/flags.json" >"$GEMINI_EXP"
fi
if [ "${LAB_PROMPT_INDEX:-1}" -gt 1 ]; then set -- --resume latest; fi
exec gemini --approval-mode yolo "$@" <"$LAB_SCENARIO/prompt.txt"
