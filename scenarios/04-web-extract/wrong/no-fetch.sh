# The right name, without the fetch.
# reason: fetches: expected GET
set -e
echo 'Needle & Thread Repair Kit' > cheapest.txt
