set -euo pipefail
call() { node call-service.mjs "$@"; }

# step: Propose the change, undo it and redo it
{
  call set_definition '{"definition":"aa"}'
  call summary
  call undo
  call summary
  call redo
  call summary
} | node -p '
const [proposal, changed, , undone, , redone] = fs.readFileSync(0, "utf8").trim().split("\n").map((line) => JSON.parse(line))
JSON.stringify({
  accepted: proposal.result?.review === "accepted",
  groups_after_change: changed.result.groups,
  groups_after_undo: undone.result.groups,
  groups_after_redo: redone.result.groups,
  umis: redone.result.umis,
})' | tee answer.json
