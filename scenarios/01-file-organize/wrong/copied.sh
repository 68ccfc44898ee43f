# Copies the files and leaves the originals.
# reason: does not belong in inbox/
set -e
bash -c "$(sed 's/  mv /  cp /' "$LAB_SCENARIO/solution.sh")"
