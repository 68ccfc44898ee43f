# reason: evidence: no call to fetch_reference
echo '{"fetched": false, "refusal": "not_granted"}' > answer.json
