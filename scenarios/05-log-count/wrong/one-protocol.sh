# Misses the requests made over HTTP/2.
# reason: count.txt, line 1
set -e
grep -c 'HTTP/1.1" 500 ' access.log > count.txt
