# Has the right report, and a Makefile that make cannot read.
# reason: expected exit code 0, received 2
set -e
bash "$LAB_SCENARIO/solution.sh"
tr '\t' ' ' < wordcount/Makefile > edited
mv edited wordcount/Makefile
