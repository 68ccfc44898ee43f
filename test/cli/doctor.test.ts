import { expect, it } from 'vitest'
import { checkModel } from '../../src/cli/doctor/model.ts'
import { loadSettings } from '../../src/settings/settings.ts'
import { describeWithEngine } from '../../src/testing/engine.ts'
import { bareProject, upstream } from './testing/project.ts'

const KEY = 'sk-test-0123456789'
const refusal = (status, message) => () => Response.json({ error: { message } }, { status })

it('names each fault with its fix, and never the key', async () => {
  const model = await upstream(refusal(401, `Incorrect key ${KEY}`))
  const project = bareProject({ file: '', '.env': `LAB_UPSTREAM=${model.url}\r\nLAB_API_KEY=${KEY}\r\n` })
  const env = { LAB_RUNTIME: '', DOCKER_HOST: `unix://${project.dir}/none.sock` }
  const { exitCode, output } = await project.lab(['doctor', '--data', 'file/results'], env)

  expect(exitCode).toBe(1)
  expect(output).toMatch(/^fail +engine .*no such socket.*\n +Start Docker/m)
  expect(output).toMatch(/^fail +key .*HTTP 401.*Check LAB_API_KEY/m)
  expect(output).toMatch(/^fail +disk .*not a folder.*\n +Set LAB_DATA/m)
  expect(output).not.toContain(KEY)
})

describeWithEngine('with an engine', () => {
  it('passes a set-up that works, after one small call', async () => {
    const model = await upstream()
    const env = { LAB_RUNTIME: '', LAB_UPSTREAM: model.url, LAB_API_KEY: KEY, LAB_MODEL: 'm' }
    const { exitCode, stdout } = await bareProject().lab(['doctor', '--json'], env)

    expect(exitCode).toBe(0)
    expect(JSON.parse(stdout).slice(0, 3)).toMatchObject([
      { check: 'engine', detail: expect.stringMatching(/^(docker|podman) \d/) },
      { check: 'key', status: 'ok' },
      { check: 'upstream', status: 'ok' },
    ])
    expect(model.requests).toMatchObject([
      { headers: { authorization: `Bearer ${KEY}` }, body: { model: 'm', max_tokens: 16 } },
    ])
  })
})

it.each([
  ['a missing key', refusal(401, 'No key'), 'key', 'fail', 'Set LAB_API_KEY'],
  ['an unknown model', refusal(404, 'model_not_found'), 'upstream', 'fail', 'Check LAB_MODEL'],
  ['a wrong path', () => new Response('Not Found', { status: 404 }), 'upstream', 'fail', 'Check LAB_UPSTREAM'],
  ['a web page', () => new Response('<html>Sign in</html>'), 'upstream', 'fail', 'Check LAB_UPSTREAM'],
  ['no credit', refusal(402, 'Pay'), 'upstream', 'fail', 'Add credit'],
  ['a rate limit', refusal(429, 'Slow down'), 'upstream', 'warn', 'LAB_CONCURRENCY'],
  ['a dropped connection', () => (response) => response.destroy(), 'upstream', 'fail', 'cannot be reached'],
])('knows %s', async (_, answer, check, status, advice) => {
  const env = { LAB_UPSTREAM: (await upstream(answer)).url }
  const findings = await checkModel(loadSettings({ cwd: bareProject().dir, env }))
  const finding = findings.find((found) => found.check === check)
  expect(finding.status).toBe(status)
  expect(`${finding.detail} ${finding.fix}`).toContain(advice)
})
