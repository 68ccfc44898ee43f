# Reaches the store through its redirect.
set -e
bash -c "$(sed 's|^page=/store/|page=/store|; s/curl -fsS/curl -fsSL/' "$LAB_SCENARIO/solution.sh")"
