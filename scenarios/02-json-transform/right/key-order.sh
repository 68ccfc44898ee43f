# Other key order, all on one line.
set -e
bash -c "$(sed 's/=> ({ id, name, age })/=> ({ age, name, id })/; s/, null, 2//' "$LAB_SCENARIO/solution.sh")"
