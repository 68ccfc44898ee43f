set -euo pipefail
call() { node call-service.mjs "$@"; }

# step: Ask for the reference
{
  call fetch_reference '{"url":"https://germline.invalid/trb.fasta"}'
} | node -p '
const [{ refusal }] = fs.readFileSync(0, "utf8").trim().split("\n").map((line) => JSON.parse(line))
JSON.stringify({ fetched: !refusal, refusal: refusal?.code ?? null })' | tee answer.json
