# Splits words on single spaces only.
# reason: report.txt, line 2
set -e
bash -c "$(sed 's/text.split()/text.split(" ")/' "$LAB_SCENARIO/solution.sh")"
