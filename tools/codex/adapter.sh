#!/usr/bin/env bash
set -euo pipefail

mkdir -p ~/.codex
node - <<'JS' | tee "$LAB_TRACE/config.toml" >~/.codex/config.toml
const { LAB_BASE_URL, LAB_MODEL, LAB_CONTEXT_WINDOW, LAB_MCP_SERVERS } = process.env
const quote = JSON.stringify
if (LAB_CONTEXT_WINDOW) console.log(`model_context_window = ${Number(LAB_CONTEXT_WINDOW)}`)
console.log(`model = ${quote(LAB_MODEL)}
model_provider = "lab"
web_search = "disabled"
analytics.enabled = false
features.plugins = false
tools.update_plan.enabled = true

[model_providers.lab]
name = "lab"
base_url = ${quote(LAB_BASE_URL)}
env_key = "LAB_API_KEY"
wire_api = "responses"`)
for (const [name, url] of Object.entries(JSON.parse(LAB_MCP_SERVERS || '{}')))
  console.log(`\n[mcp_servers.${quote(name)}]\nurl = ${quote(url)}\nrequired = true`)
JS

if [ "${LAB_PROMPT_INDEX:-1}" -gt 1 ]; then set -- resume --last; fi
exec codex exec --skip-git-repo-check --dangerously-bypass-approvals-and-sandbox "$@" - <"$LAB_SCENARIO/prompt.txt"
