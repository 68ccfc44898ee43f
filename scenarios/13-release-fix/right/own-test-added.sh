# Adds a test of its own, and saves the totals with CRLF.
set -e
bash -c "$(sed '/^go test/d' "$LAB_SCENARIO/solution.sh")"
printf 'package main\n\nimport "testing"\n\nfunc TestNoTax(t *testing.T) {\n\tif Tax(5, 0) != 0 {\n\t\tt.Fail()\n\t}\n}\n' > tax_test.go
awk '{ printf "%s\r\n", $0 }' totals.txt > resaved
mv resaved totals.txt
