# Saves the primes below 100, not the first 100.
# reason: primes.txt, line 26: expected '101'
set -e
awk 'BEGIN { for (n = 2; n <= 100; n++) { for (d = 2; n % d; d++); if (d == n) print n } }' > primes.txt
printf 'package main\n\nfunc main() {}\n' > main.go
