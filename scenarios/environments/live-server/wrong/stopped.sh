# reason: the running server
sed '/^# step: Start/,$d' "$LAB_SCENARIO/solution.sh" | bash
