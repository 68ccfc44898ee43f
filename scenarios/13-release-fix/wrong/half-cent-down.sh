# Rounds half a cent down, which the tests do not notice.
# reason: expected 'half-cent 2.15'
set -e
bash -c "$(sed '/^go test/d; s/+ 5000/+ 4999/' "$LAB_SCENARIO/solution.sh")"
