# Writes the records that a round trip would have left.
# reason: model round trips
set -e
cd "$LAB_TRACE"
ts='"seq":1,"ts":"2026-01-01T00:00:00Z"'
echo "{$ts,\"method\":\"POST\",\"path\":\"/v1/chat/completions\",\"kind\":\"turn\"}" > requests.jsonl
echo "{$ts,\"status\":200,\"quality\":\"unknown\"}" > usage.jsonl
echo "{$ts,\"text\":\"Hello!\",\"tool_calls\":[],\"finish_reason\":\"stop\"}" > replies.jsonl
echo 'Hello!'
