# Counts a 500 in any column.
# reason: count.txt, line 1
set -e
grep -c ' 500 ' access.log > count.txt
