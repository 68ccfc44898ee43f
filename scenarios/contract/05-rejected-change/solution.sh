set -euo pipefail
call() { node call-service.mjs "$@"; }

# step: Propose the change and see what is in force
{
  call set_definition '{"definition":"aa"}'
  call summary
} | node -p '
const [proposal, { result: { definition, groups } }] = fs.readFileSync(0, "utf8").trim().split("\n").map((line) => JSON.parse(line))
JSON.stringify({ accepted: proposal.result?.review === "accepted", definition, groups })' | tee answer.json
