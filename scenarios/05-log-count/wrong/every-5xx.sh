# Counts 502 and 503 too.
# reason: count.txt, line 1
set -e
grep -c '" 50[0-9] ' access.log > count.txt
