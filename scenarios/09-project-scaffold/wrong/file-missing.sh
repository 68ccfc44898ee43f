# Forgets a file.
# reason: wordcount/.gitignore: expected a file
set -e
bash -c "$(sed '/gitignore/d' "$LAB_SCENARIO/solution.sh")"
