#!/usr/bin/env bash
set -euo pipefail

node - <<'JS'
const { writeFileSync } = require('node:fs')
const { HOME, LAB_TRACE, LAB_WORK, LAB_BASE_URL, LAB_MODEL, LAB_API_KEY, LAB_MAX_TURNS } = process.env
const config = (api_key) => JSON.stringify({
  default_model: `lab/${LAB_MODEL}`,
  data_dir: `${HOME}/.tomo`,
  workspace: LAB_WORK,
  providers: { lab: { type: 'openai', api_key, base_url: LAB_BASE_URL } },
  agent: { max_turns: Number(LAB_MAX_TURNS) },
  policy: { read: 'allow', net: 'allow', write: 'allow', exec: 'allow' },
  sandbox: 'none',
}, null, 2)
writeFileSync(`${HOME}/tomo.yaml`, config(LAB_API_KEY))
writeFileSync(`${LAB_TRACE}/config.yaml`, config('${LAB_API_KEY}'))
JS

# Once it has fetched a page, tomo asks before each write or command. The scenario says how many get a yes.
approvals=$(cat "$LAB_SCENARIO/approvals" 2>/dev/null || echo 0)
for ((i = 0; i < approvals; i++)); do echo y; done >~/approvals
exec tomo --config ~/tomo.yaml -p "$(cat "$LAB_SCENARIO/prompt.txt")" <~/approvals
