import { expect, it } from 'vitest'
import { parseAllowlist, plainHost } from './allowlist.ts'

it.each([
  ['pypi.example', 'PyPI.example.', 443, 'named'],
  [' PyPI.Example ', 'pypi.example', 80, 'named'],
  ['pypi.example', 'files.pypi.example', 443, undefined],
  ['pypi.example:443', 'pypi.example', 80, undefined],
  ['*.pypi.example', 'a.b.pypi.example', 443, 'wildcard'],
  ['*.pypi.example', 'pypi.example', 443, undefined],
  ['*.pypi.example', 'notpypi.example', 443, undefined],
  ['bücher.example', 'xn--bcher-kva.example', 443, 'named'],
  ['192.0.2.0/25', '192.0.2.127', 22, 'named'],
  ['192.0.2.0/25', '192.0.2.128', 22, undefined],
  ['[2001:db8::1]:443', '[2001:db8:0::1]', 443, 'named'],
  ['*', 'any.example', 1, 'wildcard'],
])('%s, asked for %s:%i, says %s', (entry, host, port, answer) => {
  expect(parseAllowlist([entry])(plainHost(host), port)).toBe(answer)
})

it.each(['', 'https://pypi.example', 'pypi.example/simple', 'a.example:0', 'a.*.example', '192.0.2.0/33', 'a b'])(
  'refuses %j',
  (entry) => expect(() => parseAllowlist([entry])).toThrow('is not a host to allow'),
)
