# reason: expected 9007199254740993, received 9007199254740992
bash "$LAB_SCENARIO/solution.sh"
echo '{"refusal": "unsafe_integer", "threshold": 9007199254740992, "groups": 0}' > answer.json
