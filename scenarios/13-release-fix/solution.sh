set -e

# step: Fetch the current tax rates
current=$(curl -fsS http://lab-web/tax/releases.json | sed -n '/"current"/s/.*"path": "\([^"]*\)".*/\1/p')
curl -fsS "http://lab-web$current" -o rates.json
cat rates.json

# step: Fix the rounding and the taxed amount
sed -e 's|cents \* basisPoints / 10000|(cents*basisPoints + 5000) / 10000|' -e 's|Tax(subtotal,|Tax(net,|' total.go > fixed
mv fixed total.go
grep -n 'return' total.go

# step: Run the tests
go test -vet=off ./...

# step: Build the program and save the totals
go build -o checkout .
./checkout orders.json > totals.txt
head -n 3 totals.txt
