import { expect, it } from 'vitest'
import { PARSERS } from './parsers.ts'

// Each expected value is also what the parser of that name in swebench 5.0.2 gives.
const PYTEST = `collected 7 items
tests/a.py::test_old PASSED
tests/a.py::test_verbose PASSED   [ 14%]
=== short test summary info ===
PASSED tests/a.py::test_plain
PASSED tests/a.py::test_words[two words]
PASSED tests/a.py::test_path[/tmp/x1/file.txt]
PASSED tests/a.py::test_glob[/tmp/*/file.txt]
PASSED tests/a.py::test_click[MouseButton.LEFT]
SKIPPED [2] tests/a.py:9: no database
XFAIL tests/a.py::test_known
ERROR tests/a.py::test_fixture - KeyError
FAILED tests/a.py::test_sum - assert 1 == 2
\x1b[32mPASSED\x1b[0m tests/a.py::\x1b[1mtest_colour\x1b[0m
PASSED`
const SUMMARY = {
  test_plain: 'PASSED',
  'test_words[two': 'PASSED',
  'test_glob[/tmp/*/file.txt]': 'PASSED',
  test_known: 'XFAIL',
  test_fixture: 'ERROR',
  test_sum: 'FAILED',
}
const PATH = { 'test_path[/tmp/x1/file.txt]': 'PASSED' }
const CLICK = { 'test_click[MouseButton.LEFT]': 'PASSED' }
const inFile = (statuses) =>
  Object.fromEntries(Object.entries(statuses).map(([name, status]) => [`tests/a.py::${name}`, status]))
const without = (statuses, ...names) =>
  Object.fromEntries(Object.entries(statuses).filter(([name]) => !names.includes(name)))

const DJANGO = `test_a (app.tests.One) ... ok
test_b (app.tests.One)
A docstring names it. ... ok
test_c (app.tests.One) ... a warning
over two lines
ok
test_d (app.tests.One) ... skipped 'no database'
test_e (app.tests.One) ... FAIL
test_f (app.tests.One) ... ERROR
test_g (app.tests.One) ... expected failure
test_h (app.tests.One) ... Testing against Django installed in '/testbed'
Creating a database ... done
System check identified no issues (0 silenced).
ok
FAIL: test_e (app.tests.One)`

const SYMPY = `lib/tests/test_sum.py[4]
test_one ok
test_two F
test_three E
test_four f
test_last ok          [FAIL]
____ lib/tests/test_sum.py:test_two ____`

const CASES = [
  ['flask', PYTEST, inFile({ ...SUMMARY, ...PATH, ...CLICK })],
  ['requests', PYTEST, inFile({ ...SUMMARY, 'test_path[/file.txt]': 'PASSED', ...CLICK })],
  ['matplotlib', PYTEST, inFile({ ...SUMMARY, ...PATH, 'test_click[1]': 'PASSED' })],
  [
    'sphinx',
    PYTEST,
    inFile({
      ...without({ ...SUMMARY, ...PATH, ...CLICK }, 'test_words[two', 'test_fixture'),
      'test_words[two words]': 'PASSED',
      'test_fixture - KeyError': 'ERROR',
      test_old: 'PASSED',
      test_colour: 'PASSED',
    }),
  ],
  [
    'seaborn',
    PYTEST,
    inFile({ ...without({ ...SUMMARY, ...PATH, ...CLICK }, 'test_known', 'test_fixture'), test_verbose: 'PASSED' }),
  ],
  [
    'django',
    DJANGO,
    {
      'test_a (app.tests.One)': 'PASSED',
      'A docstring names it.': 'PASSED',
      'test_c (app.tests.One)': 'PASSED',
      'test_d (app.tests.One)': 'SKIPPED',
      'test_e (app.tests.One)': 'FAILED',
      'test_f (app.tests.One)': 'ERROR',
      'test_h (app.tests.One)': 'PASSED',
      'Creating a database': 'PASSED',
      test_e: 'FAILED',
    },
  ],
  [
    'sympy',
    SYMPY,
    { test_one: 'PASSED', test_two: 'FAILED', test_three: 'ERROR', 'lib/tests/test_sum.py:test_two': 'FAILED' },
  ],
]

it.each(CASES)('reads a log as parse_log_%s does', (name, log, expected) => {
  expect(Object.fromEntries(PARSERS.get(`parse_log_${name}`)(log))).toEqual(expected)
})
