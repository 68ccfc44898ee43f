const FIX = `diff --git a/sum.js b/sum.js
--- a/sum.js
+++ b/sum.js
@@ -1 +1 @@
-module.exports = (a, b) => a - b
+module.exports = (a, b) => a + b
`

const TESTS = `diff --git a/test.js b/test.js
new file mode 100644
--- /dev/null
+++ b/test.js
@@ -0,0 +1,4 @@
+const sum = require('./sum.js')
+const tell = (name, ok) => console.log(ok ? 'PASSED' : 'FAILED', name)
+tell('test.js::adds', sum(2, 3) === 5)
+tell('test.js::zero', sum(2, 0) === 2)
`

/** A row for a repository whose `sum.js` subtracts. */
export function row(id: string, fields = {}) {
  return {
    instance_id: id,
    repo: 'lab/sums',
    base_commit: 'a'.repeat(40),
    version: '1.0',
    problem_statement: 'sum() subtracts\r\nIt should add.',
    hints_text: 'HINT',
    patch: FIX,
    test_patch: TESTS,
    FAIL_TO_PASS: '["test.js::adds"]',
    PASS_TO_PASS: '["test.js::zero"]',
    log_parser: 'parse_log_pytest',
    eval_type: 'pass_and_fail',
    eval_script: `#!/bin/bash
set -uxo pipefail
cd /testbed
git apply -v - <<'PATCH'
${TESTS}
PATCH
: '>>>>> Start Test Output'
node test.js
: '>>>>> End Test Output'
`,
    ...fields,
  }
}

export const jsonLines = (rows: unknown[]): string => rows.map((each) => `${JSON.stringify(each)}\n`).join('')
