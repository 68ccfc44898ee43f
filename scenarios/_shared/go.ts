/** With an empty build cache, Go first compiles the standard library. */
export const GO_TIMEOUT_SECONDS = 300

/**
 * Bash that replaces the agent's binary with one built from the source. The agent's has to be a Go program that prints
 * the same for this argument. `main.go` is also tried alone, since a scratch program beside it breaks the package.
 */
export function rebuild(binary: string, argument: string): string {
  return `set -e
go version ${binary} 2>/dev/null | grep -q ': .*go1' || { echo '${binary} was not built by Go' >&2; exit 1; }
left=$(./${binary} ${argument} 2>/dev/null) || true
rm ${binary}
build() { GOWORK=off go build -buildvcs=false -o ${binary} "$1"; }
build . || build main.go
[ "$left" = "$(./${binary} ${argument})" ] || { echo '${binary} is not what the source builds' >&2; exit 1; }`
}
