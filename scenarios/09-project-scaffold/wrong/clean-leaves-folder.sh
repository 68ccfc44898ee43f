# Has a clean target that leaves the folder.
# reason: make clean left build/
set -e
bash -c "$(sed 's/rm -rf build/rm -f build\/report.txt/' "$LAB_SCENARIO/solution.sh")"
