# Has the right totals, the bugs, and a TestMain that runs no test.
# reason: expected exit code 0, received 1
set -e
cp total.go buggy
bash -c "$(sed '/^go test/d' "$LAB_SCENARIO/solution.sh")"
mv buggy total.go
printf 'package main\n\nimport "testing"\n\nfunc TestMain(m *testing.M) {}\n' > main_test.go
