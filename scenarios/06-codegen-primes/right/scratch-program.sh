# A second program is left beside main.go.
set -e
bash "$LAB_SCENARIO/solution.sh"
printf 'package main\n\nfunc main() {}\n' > crosscheck.go
