import { byLine, type LogParser, stripped, wordsOf } from './lines.ts'

const MARKS: Record<string, string> = { E: 'ERROR', F: 'FAILED', ok: 'PASSED' }

/** `____ path.py:test_name ____`, above a traceback: from the first space to the last. */
const headings = byLine((line) => {
  const inner = line.slice(line.indexOf(' ') + 1, Math.max(line.lastIndexOf(' '), 0))
  return inner.includes('.py:') ? [inner, 'FAILED'] : undefined
})

const progress = byLine((line) => {
  const mark = /^test_.* (E|F|ok)$/s.exec(stripped(line))?.[1]
  return mark ? [wordsOf(line)[0] ?? '', MARKS[mark] ?? ''] : undefined
})

/** The output of SymPy's own `bin/test --verbose`. */
export const sympy: LogParser = (log) => new Map([...headings(log), ...progress(log)])
