#!/usr/bin/env bash
set -euo pipefail

node - <<'JS'
const writeConfig = require(`${process.env.LAB_TOOL}/write-config.cjs`)
const { LAB_MODEL, LAB_CONTEXT_WINDOW, LAB_MCP_SERVERS } = process.env
const servers = Object.entries(JSON.parse(LAB_MCP_SERVERS || '{}'))
writeConfig('.qwen/settings.json', {
  model: { name: LAB_MODEL, generationConfig: { contextWindowSize: Number(LAB_CONTEXT_WINDOW) || undefined } },
  security: { auth: { selectedType: 'openai' } },
  privacy: { usageStatisticsEnabled: false },
  general: { enableAutoUpdate: false },
  tools: { todoWrite: { enabled: true } },
  // Each of these reviews the session in the background, for a later one that never comes.
  memory: { enableManagedAutoMemory: false, enableManagedAutoDream: false, enableAutoSkill: false },
  mcpServers: Object.fromEntries(servers.map(([name, httpUrl]) => [name, { httpUrl }])),
})
JS

export OPENAI_BASE_URL="$LAB_BASE_URL" OPENAI_API_KEY="$LAB_API_KEY" OPENAI_MODEL="$LAB_MODEL"
if [ "${LAB_PROMPT_INDEX:-1}" -gt 1 ]; then set -- --continue; fi
# It would take a prompt that starts with a slash for a command of its own.
sed '1s|^/| /|' "$LAB_SCENARIO/prompt.txt" >~/lab-prompt.txt
exec qwen --approval-mode yolo "$@" <~/lab-prompt.txt
