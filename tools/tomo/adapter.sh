#!/usr/bin/env bash
set -euo pipefail

node - <<'JS'
const { writeFileSync } = require('node:fs')
const { HOME, LAB_TRACE, LAB_WORK, LAB_BASE_URL, LAB_MODEL, LAB_API_KEY } = process.env
const config = (api_key) => JSON.stringify({
  default_model: `lab/${LAB_MODEL}`,
  data_dir: `${HOME}/.tomo`,
  workspace: LAB_WORK,
  providers: { lab: { type: 'openai', api_key, base_url: LAB_BASE_URL } },
  policy: { read: 'allow', net: 'allow', write: 'allow', exec: 'allow' },
  sandbox: 'none',
}, null, 2)
writeFileSync(`${HOME}/tomo.yaml`, config(LAB_API_KEY))
writeFileSync(`${LAB_TRACE}/config.yaml`, config('${LAB_API_KEY}'))
JS

# Without --yolo, once it has fetched a page it asks before each write or command, and no answer is a no.
exec tomo --config ~/tomo.yaml --yolo -p "$(cat "$LAB_SCENARIO/prompt.txt")"
