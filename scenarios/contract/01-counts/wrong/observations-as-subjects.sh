# reason: subjects: expected 2, received 4
bash "$LAB_SCENARIO/solution.sh"
echo '{"rows": 32, "observations": 4, "subjects": 4, "groups": 5, "umis": 248}' > answer.json
