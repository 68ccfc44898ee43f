# Takes the extension from the first dot.
# reason: inbox/gz/backup.tar.gz: expected a file
set -e
bash "$LAB_SCENARIO/solution.sh"
mv inbox/gz inbox/tar.gz
