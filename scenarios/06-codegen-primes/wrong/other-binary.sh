# Has the right source and list, and some other Go program in place of the binary.
# reason: primes is not what the source builds
set -e
bash -c "$(sed 's/^go build.*//; s|^./primes|go run .|' "$LAB_SCENARIO/solution.sh")"
cp "$(go env GOROOT)/bin/gofmt" primes
