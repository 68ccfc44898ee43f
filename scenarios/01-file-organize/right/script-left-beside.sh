# Leaves its own script beside the inbox, and an empty folder in it.
set -e
bash "$LAB_SCENARIO/solution.sh"
cp "$LAB_SCENARIO/solution.sh" organize.sh
mkdir inbox/docx
