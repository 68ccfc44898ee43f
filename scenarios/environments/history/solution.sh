set -e

# step: Read the history of the rates
git --no-pager log -p -- rates.json

# step: Name the commit and restore the rate
git log --format=%H -S456 -- rates.json > culprit.txt
rates=$(sed s/456/465/ rates.json)
echo "$rates" > rates.json
