import { execFileSync } from 'node:child_process'
import { expect, it } from 'vitest'
import { summary } from './logs/pytest.ts'
import { evalScript, rule } from './rules.ts'

const TERMS = { FAIL_TO_PASS: ['new'], PASS_TO_PASS: ['old'], eval_type: 'pass_and_fail' }
const logOf = (lines, code = 0) =>
  `ERROR: pip has no network\n>>>>> Start Test Output\n${lines.join('\n')}\n>>>>> End Test Output\n>>>>> Test Exit Code: ${code}\n`

it.each([
  [['PASSED new', 'PASSED old'], 0, { resolved: true }],
  [['XFAIL new', 'SKIPPED old'], 0, { resolved: true }],
  [['PASSED new', 'PASSED old', 'FAILED unlisted'], 1, { resolved: true }],
  [['SKIPPED new', 'PASSED old'], 0, { resolved: false, unfixed: ['new'], broken: [] }],
  [['PASSED new', 'ERROR old'], 1, { resolved: false, unfixed: [], broken: ['old'], silent: false }],
  [['PASSED new'], 0, { resolved: false, broken: ['old'] }],
  [['PASSED new', 'PASSED old'], 1, { resolved: false, rejected: expect.stringContaining('exited with 1') }],
  [['PASSED new', 'PASSED old', '>>>>> Tests Errored'], 0, { resolved: false, silent: true }],
  [['ERROR tests/a.py - ImportError'], 2, { resolved: false, silent: true }],
  [['Segmentation fault'], 139, { resolved: false, silent: true }],
])('rules on %j with exit code %i', (lines, code, ruling) => {
  expect(rule(logOf(lines, code), summary, TERMS)).toMatchObject(ruling)
  expect(rule(logOf(lines, code).replaceAll('\n', '\r\n'), summary, TERMS)).toMatchObject(ruling)
})

it('lets a name that was cut inside a bracket stand for the tests that begin so, if they agree', () => {
  const resolved = (name, lines) =>
    rule(logOf(lines), summary, { ...TERMS, FAIL_TO_PASS: [name], PASS_TO_PASS: [] }).resolved
  expect(resolved('t[a', ['PASSED t[a1]', 'XFAIL t[a2]'])).toBe(true)
  expect(resolved('t[a', ['PASSED t[a1]', 'FAILED t[a2]'])).toBe(false)
  expect(resolved('t', ['PASSED t[a1]'])).toBe(false)
})

it('counts only failures for a fail_only row, but not a log without results', () => {
  const terms = { ...TERMS, eval_type: 'fail_only' }
  expect(rule(logOf(['PASSED other']), summary, terms).resolved).toBe(true)
  expect(rule(logOf(['FAILED old'], 1), summary, terms).resolved).toBe(false)
  expect(rule('>>>>> Start Test Output\n>>>>> End Test Output', summary, terms).resolved).toBe(false)
})

it("makes the script print its markers and the tests' own exit code", () => {
  const script = `#!/bin/bash\n: '>>>>> Start Test Output'\n(echo PASSED new; echo PASSED old; exit 3)\n: '>>>>> End Test Output'\ntrue`
  const log = execFileSync('bash', ['-c', `exec 2>&1\n${evalScript(script)}`], { encoding: 'utf8' })
  expect(rule(log, summary, TERMS).rejected).toBe('the tests exited with 3, but the log names no failure')
})
