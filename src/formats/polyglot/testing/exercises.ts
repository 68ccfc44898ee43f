/** The files of one exercise, from the checkout's root. `files` of `.meta/config.json` comes first. */
export function exercise(track: string, name: string, lists, files: Record<string, string>) {
  const all = {
    '.meta/config.json': JSON.stringify({ blurb: 'Doubles.', files: lists }),
    '.docs/instructions.md': 'Double the number.',
    ...files,
  }
  return Object.fromEntries(
    Object.entries(all).map(([path, text]) => [`${track}/exercises/practice/${name}/${path}`, text]),
  )
}

export const goDouble = (body: string): string => `package double\n\nfunc Double(n int) int { return ${body} }\n`

export const goExercise = (name: string, stub = '0') =>
  exercise(
    'go',
    name,
    { solution: ['double.go'], test: ['double_test.go'], example: ['.meta/example.go'] },
    {
      'go.mod': 'module double\n\ngo 1.18\n',
      'double.go': goDouble(stub),
      '.meta/example.go': goDouble('n + n'),
      '.approaches/sum/snippet.txt': 'n + n',
      'cases_test.go': 'package double\n\nconst want = 42\n',
      'double_test.go': `package double

import "testing"

func TestDouble(t *testing.T) {
	if got := Double(21); got != want {
		t.Fatalf("twice 21 is not %d", got)
	}
}
`,
    },
  )
