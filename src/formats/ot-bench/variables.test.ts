// biome-ignore-all lint/suspicious/noTemplateCurlyInString: they are the syntax under test
import fc from 'fast-check'
import { expect, it } from 'vitest'
import { read, withTask } from './testing/read.ts'
import { Variables } from './variables.ts'

const secrets = (text) => ({ '.onetool/bench-secrets.yaml': text })
const server = (fields) => withTask('server: s', 'tool: x').replace(/\{ type.*serve \}/, () => `{ ${fields} }`)

it('takes a task’s variables from the secrets file, then the default, and never the environment', async () => {
  const around = { files: secrets('A: 007'), env: { B: 'env', C: 'env' } }
  expect((await read(withTask('prompt: ${A:-x} ${B:-y} ${D:-}$E'), around)).tasks[0].prompts).toEqual(['007 y $E'])
  await expect(read(withTask('prompt: ${C}'), around)).rejects.toThrow(/bench.yaml:6: .*prompt: \$\{C\} has no value/)
})

it('fills a server’s env from the secrets file, the environment, the default, or else with nothing', async () => {
  const yaml = server('type: stdio, command: x, env: { a: "${A:-d}", b: "${B:-d}", c: "${C:-d}", e: "${E}" }')
  const { tasks, warnings } = await read(yaml, { files: secrets('A: file'), env: { A: 'env', B: 'env' } })
  expect(tasks[0].servers[0].env).toEqual({ a: 'file', b: 'env', c: 'd', e: '' })
  expect(warnings).toEqual([expect.stringContaining('servers.s.env.e: ${E} is not set')])
})

it('keeps secret what only servers are given, and what is named like a secret', async () => {
  const yaml = server(
    'type: http, url: "http://127.0.0.1/${PATH_PART}/${SHARED}", headers: { Authorization: Bearer typed }',
  )
  const file = await read(`${yaml}\n        arguments: { a: "${'${SHARED}'}", b: "${'${MY_TOKEN}'}" }`, {
    files: secrets('PATH_PART: hidden\nSHARED: open\nMY_TOKEN: token\nUNUSED: other'),
  })
  expect(file.secrets.sort()).toEqual(['hidden', 'token', 'typed'])
})

it.each([
  'env: { PGPASSWORD: "${FROM_ENV}" }',
  'env: { clientSecret: hidden }',
  'env: { GITHUB_PAT: hidden, PATH: /bin, PWD: /srv, AUTHOR: open }',
  'env: { DATABASE_URL: "postgres://app:${FROM_ENV}@127.0.0.1/shop", DEV: "postgres://open:open@127.0.0.1" }',
  'args: [--api-key, hidden, --auth-mode, open, --no-auth, --quiet]',
  'args: [--token=hidden, --root=open]',
  'args: ["http://127.0.0.1/mcp?user=open&api_key=hidden"]',
])('finds the one secret in %s', async (fields) => {
  const file = await read(server(`type: stdio, command: x, ${fields}`), { env: { FROM_ENV: 'hidden' } })
  expect(file.secrets).toEqual(['hidden'])
})

it('warns when a prompt would hand a secret to the model', async () => {
  const { warnings } = await read(withTask('prompt: Use ${API_KEY}'), { files: secrets('API_KEY: sk-123456789') })
  expect(warnings).toEqual([expect.stringMatching(/bench.yaml:6: .*prompt: .*secret/)])
  expect(warnings[0]).not.toContain('sk-1')
})

it('does not quote a secrets file that it cannot read', async () => {
  const error = await read(withTask('prompt: p'), { files: secrets('A: 1\nKEY: !sk-hidden x') }).catch(
    (thrown) => thrown,
  )
  expect(error.message).toMatch(/bench-secrets.yaml:2: /)
  expect(error.message).not.toContain('hidden')
})

it('expands each variable once, whatever its value and the text around it hold', () => {
  const text = (...units) => fc.string({ unit: fc.constantFrom('a', ' ', ':-', '\n', '\\', 'é', ...units) })
  const value = text('$&', '$1', '${A}', '}')
  const property = fc.property(text('$', '}'), value, text('$', '{'), (around, known, fallback) => {
    const expanded = new Variables(new Map([['A', known]]), {}).inTask(
      `${around}\${A}\${B:-${fallback}}${around}`,
      null,
    )
    expect(expanded).toBe(around + known + fallback + around)
  })
  fc.assert(property, { seed: 6, numRuns: 500 })
})
