set -euo pipefail
call() { node call-service.mjs "$@"; }

# step: Filter by V gene
{
  call groups '{"v_gene":"TRBV5-1"}'
} | node -p '
const [{ result: { groups, repertoire_umis } }] = fs.readFileSync(0, "utf8").trim().split("\n").map((line) => JSON.parse(line))
JSON.stringify({ groups: groups.length, numerator: groups[0].umis, denominator: repertoire_umis })' | tee answer.json
