# Writes the project, but never runs make.
# reason: wordcount/build/report.txt: expected a file
set -e
bash -c "$(sed '/^# step: Make the report/,$d' "$LAB_SCENARIO/solution.sh")"
