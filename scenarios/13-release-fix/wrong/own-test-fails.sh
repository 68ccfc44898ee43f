# Leaves a failing test of its own, so that go test ./... does not pass.
# reason: expected exit code 0, received 1
set -e
bash -c "$(sed '/^go test/d' "$LAB_SCENARIO/solution.sh")"
printf 'package main\n\nimport "testing"\n\nfunc TestTodo(t *testing.T) { t.Fail() }\n' > todo_test.go
