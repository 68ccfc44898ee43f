# reason: the stock in Redis
tail -n +2 stock.csv | while IFS=, read -r product quantity; do redis-cli -h cache hset stock "$product" "$quantity"; done
