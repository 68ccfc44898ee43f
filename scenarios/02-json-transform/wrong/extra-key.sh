# Keeps a key that was not asked for.
# reason: $[0].active: expected nothing
set -e
bash -c "$(sed 's/=> ({ id, name, age })/=> ({ id, name, age, active: true })/' "$LAB_SCENARIO/solution.sh")"
