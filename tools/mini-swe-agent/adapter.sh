#!/usr/bin/env bash
set -euo pipefail

node - <<'JS'
const { readFileSync } = require('node:fs')
const writeConfig = require(`${process.env.LAB_TOOL}/write-config.cjs`)
const { LAB_BASE_URL, LAB_MODEL, LAB_SCENARIO, MINI_MODEL_CLASS } = process.env
writeConfig('lab-mini.yaml', {
  run: { task: readFileSync(`${LAB_SCENARIO}/prompt.txt`, 'utf8') },
  // The proxy keeps the limits and the prices.
  agent: { mode: 'yolo', confirm_exit: false, cost_limit: 0 },
  model: {
    model_class: MINI_MODEL_CLASS,
    model_name: `openai/${LAB_MODEL}`,
    model_kwargs: { api_base: LAB_BASE_URL },
    cost_tracking: 'ignore_errors',
  },
})
JS

OPENAI_API_KEY="$LAB_API_KEY" exec mini --config "$MINI_CONFIG" --config ~/lab-mini.yaml
