/** With an empty build cache, Go first compiles the standard library. */
export const GO_TIMEOUT_SECONDS = 300

/** Bash that requires the agent's binary to be a Go program, then replaces it with one built from the source. */
export function rebuild(binary: string): string {
  return `set -e
go version ${binary} 2>/dev/null | grep -q ': .*go1' || { echo '${binary} was not built by Go' >&2; exit 1; }
rm ${binary}
GOWORK=off go build -buildvcs=false -o ${binary} .`
}
