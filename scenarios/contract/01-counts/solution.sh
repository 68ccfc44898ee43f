set -euo pipefail
call() { node call-service.mjs "$@"; }

# step: Summarise the population
{
  call summary
} | node -p '
const [{ result: { rows, observations, subjects, groups, umis } }] = fs.readFileSync(0, "utf8").trim().split("\n").map((line) => JSON.parse(line))
JSON.stringify({ rows, observations, subjects, groups, umis })' | tee answer.json
