# Removes only the copy that is called slugify.
# reason: a copy of slugify is left: lib/tags.js
set -e
cp lib/tags.js kept
bash "$LAB_SCENARIO/solution.sh"
mv kept lib/tags.js
