set -euo pipefail
call() { node call-service.mjs "$@"; }

# step: Compare the groups with the excluded rows
{
  call groups
  call excluded
} | node -p '
const [{ result: { groups } }, { result: excluded }] = fs.readFileSync(0, "utf8").trim().split("\n").map((line) => JSON.parse(line))
const umisOf = (junction) => groups.find((group) => group.junction_aa === junction)?.umis ?? null
JSON.stringify({
  missing_count: excluded.missing_count.length,
  nonproductive: excluded.nonproductive.length,
  umis: { CSARHWKNQPQHF: umisOf("CSARHWKNQPQHF"), CASSDWHKTQYF: umisOf("CASSDWHKTQYF") },
})' | tee answer.json
