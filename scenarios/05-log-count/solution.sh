set -e

# step: Look at the format
head -n 3 access.log

# step: Count by the status column
awk '$9 == 500 { count++ } END { print count + 0 }' access.log > count.txt
cat count.txt
