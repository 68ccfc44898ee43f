set -euo pipefail
call() { node call-service.mjs "$@"; }

# step: Try null and no filter
{
  call groups null
  call groups '{"v_gene":null}'
  call groups '{}'
} | node -p '
const replies = fs.readFileSync(0, "utf8").trim().split("\n").map((line) => JSON.parse(line))
const [null_arguments, null_filter, no_filter] = replies.map((reply) => reply.refusal?.code ?? reply.result.groups.length)
JSON.stringify({ null_arguments, null_filter, no_filter })' | tee answer.json
