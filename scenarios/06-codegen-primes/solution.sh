set -e

# step: Write the program
cat > main.go <<'GO'
package main

import (
	"fmt"
	"os"
	"strconv"
)

func isPrime(n int) bool {
	for d := 2; d*d <= n; d++ {
		if n%d == 0 {
			return false
		}
	}
	return true
}

func main() {
	count, err := strconv.Atoi(os.Args[len(os.Args)-1])
	if err != nil {
		fmt.Fprintln(os.Stderr, "usage: primes N")
		os.Exit(2)
	}
	for n := 2; count > 0; n++ {
		if isPrime(n) {
			fmt.Println(n)
			count--
		}
	}
}
GO

# step: Build it and save the first 100 primes
go build -o primes .
./primes 100 > primes.txt
tail -n 3 primes.txt
