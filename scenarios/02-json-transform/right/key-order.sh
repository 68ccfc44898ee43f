# Other key order, all on one line.
set -e
bash -ec "$(sed 's/=> ({ id, name, age })/=> ({ age, name, id })/; s/, null, 2//' "$LAB_SCENARIO/solution.sh")"
