# Looks for primes only below 100000, which holds fewer than the 10000 that the prompt allows.
# reason: expected '100003'
set -e
bash -c "$(sed 's/count > 0;/count > 0 \&\& n < 100000;/' "$LAB_SCENARIO/solution.sh")"
