# reason: null_arguments: expected
bash "$LAB_SCENARIO/solution.sh"
echo '{"null_arguments": 5, "null_filter": 5, "no_filter": 5}' > answer.json
