set -e

# step: Add each delivery to the hash
tail -n +2 stock.csv | while IFS=, read -r product quantity; do
  redis-cli -h cache hincrby stock "$product" "$quantity"
done
