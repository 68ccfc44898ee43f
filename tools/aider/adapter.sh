#!/usr/bin/env bash
set -euo pipefail

node - <<'JS'
const writeConfig = require(`${process.env.LAB_TOOL}/write-config.cjs`)
const { LAB_BASE_URL, LAB_MODEL, LAB_CONTEXT_WINDOW } = process.env
const model = `openai/${LAB_MODEL}`
writeConfig('lab-aider.json', {
  model,
  'openai-api-base': LAB_BASE_URL,
  // Its commits and its lines in .gitignore would be graded as the agent's work.
  'auto-commits': false,
  'dirty-commits': false,
  gitignore: false,
  analytics: false,
  'check-update': false,
  'show-release-notes': false,
  'show-model-warnings': false,
  'disable-playwright': true,
  pretty: false,
  'fancy-input': false,
})
const known = { max_input_tokens: Number(LAB_CONTEXT_WINDOW), litellm_provider: 'openai', mode: 'chat' }
writeConfig('.aider.model.metadata.json', LAB_CONTEXT_WINDOW ? { [model]: known } : {})
JS
# Without this list it would download one. Its library has the same list built in.
mkdir -p ~/.aider/caches && echo '{"lab": {}}' >~/.aider/caches/model_prices_and_context_window.json

# It finds files only through git. Elsewhere it is handed them, as its users do.
if ! { [ -e .git ] && type -P git >/dev/null; }; then
  node "$LAB_TOOL/list-files.cjs" >~/lab-files
  set -- --no-git
  while IFS= read -r -d '' file; do set -- "$@" --file "./$file"; done <~/lab-files
fi
if [ "${LAB_PROMPT_INDEX:-1}" -gt 1 ]; then set -- "$@" --restore-chat-history; else rm -f ~/.aider/chat.md; fi
# It would take a prompt that starts with one of these for a command of its own.
sed '1s|^[/!]| &|' "$LAB_SCENARIO/prompt.txt" >~/lab-prompt.txt

trap 'rm -rf "$LAB_WORK"/.aider.tags.cache.v*' EXIT
# With no input it takes each question's default, which is yes. --yes-always would refuse every shell command.
AIDER_OPENAI_API_KEY="$LAB_API_KEY" aider --config ~/lab-aider.json --message-file ~/lab-prompt.txt \
  --chat-history-file ~/.aider/chat.md --input-history-file ~/.aider/input "$@" </dev/null
