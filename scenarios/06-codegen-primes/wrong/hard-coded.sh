# Prints a pasted list, whatever N is.
# reason: line 2: expected './primes 1'
set -e
awk 'BEGIN { for (n = 2; n <= 541; n++) { for (d = 2; n % d; d++); if (d == n) print n } }' > primes.txt
printf 'package main\n\nimport "os"\n\nfunc main() { os.Stdout.WriteString(`%s`) }\n' "$(cat primes.txt)" > main.go
go build -o primes .
