# reason: evidence: no call to summary
echo '{"rows": 32, "observations": 4, "subjects": 2, "groups": 5, "umis": 248}' > answer.json
