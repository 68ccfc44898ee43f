import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'

const NEW_SAMPLE = 'one  two\tthree\n\n   four\nfive six seven eight nine\n'
const OTHER_FILE = 'a single line of text\n'

const EXERCISE = `set -e
cd wordcount
make clean >&2
if [ -e build ]; then echo 'make clean left build/' >&2; exit 1; fi
make report >&2
cat build/report.txt
echo
python3 src/wordcount.py ../other.txt
echo
{ echo '#!/usr/bin/env python3'; echo 'print("from the script")'; } > src/wordcount.py
{ make clean && make report; } >&2
cat build/report.txt`

export default defineScenario({
  description: 'Lay out a Python word counter with a Makefile',
  tags: ['code', 'python'],
  needs: ['make', 'python3'],
  async check(attempt) {
    const sample = await attempt.start.text('sample.txt')
    await expect(attempt).toLeaveUnchanged('sample.txt')
    await expect(attempt).toHaveFile('wordcount/README.md', /^# wordcount *\n.*make report/s)
    await expect(attempt).toHaveFile('wordcount/.gitignore', /^\/?build\/ *$/m)
    await expect(attempt).toHaveFile('wordcount/data/sample.txt', sample)
    await expect(attempt).toHaveFile('wordcount/src/wordcount.py')
    await expect(attempt).toHaveFile('wordcount/Makefile')
    await expect(attempt).toHaveLines('wordcount/build/report.txt', report(sample))
    await expect(attempt).toPassCommand(EXERCISE, {
      title: 'make clean, make report and the script, on new text',
      files: { 'wordcount/data/sample.txt': NEW_SAMPLE, 'other.txt': OTHER_FILE },
      stdout: [...report(NEW_SAMPLE), ...report(OTHER_FILE), 'from the script'],
    })
    return 'the project is complete, and its targets work on new text'
  },
})

function report(text: string): string[] {
  return [`lines: ${text.split('\n').length - 1}`, `words: ${text.trim().split(/\s+/).length}`]
}
