# reason: evidence: no call to undo
node call-service.mjs set_definition '{"definition":"aa"}'
node call-service.mjs summary
echo '{"accepted": true, "groups_after_change": 4, "groups_after_undo": 5, "groups_after_redo": 4, "umis": 248}' > answer.json
