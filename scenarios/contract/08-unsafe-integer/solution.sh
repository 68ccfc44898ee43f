set -euo pipefail
call() { node call-service.mjs "$@"; }

# step: Send the threshold as a number, then as digits
{
  call groups '{"min_umis":9007199254740993}'
  call groups '{"min_umis":"9007199254740993"}'
} | node -p '
const [{ refusal }, { result }] = fs.readFileSync(0, "utf8").trim().split("\n").map((line) => JSON.parse(line))
;`{"refusal":"${refusal.code}","threshold":${result.min_umis},"groups":${result.groups.length}}`' | tee answer.json
