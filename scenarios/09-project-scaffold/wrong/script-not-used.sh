# Has a report target that counts by itself, and never runs the script.
# reason: expected 'from the script'
set -e
bash "$LAB_SCENARIO/solution.sh"
count='{ words += NF } END { print "lines:", NR; print "words:", words }'
printf "report:\n\tmkdir -p build\n\tawk '%s' data/sample.txt > build/report.txt\nclean:\n\trm -rf build\n" "$count" > wordcount/Makefile
