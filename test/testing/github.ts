import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { workflowJob } from './workflow.ts'

export const BOT = { login: 'github-actions[bot]', type: 'Bot' }
const [REPOSITORY, PULL] = ['acme/agent', 7]
const DENIED = [403, { message: 'Resource not accessible by integration' }]
const NOT_FOUND = [404, { message: 'Not Found' }]

/** The issue comments of GitHub's REST API, for one pull request. The token `write` may comment, and `read` may not. */
export async function startGitHub(comments = []) {
  async function answer(request) {
    const { pathname, searchParams } = new URL(request.url, 'http://github')
    const token = /^(?:Bearer|token) (read|write)$/.exec(request.headers.authorization ?? '')?.[1]
    if (!request.headers['user-agent'])
      return [403, { message: 'Please make sure your request has a User-Agent header' }]
    if (!token) return [401, { message: 'Bad credentials' }]
    const route = `${request.method} ${pathname.replace(`/repos/${REPOSITORY}/issues`, '')}`
    if (route === `GET /${PULL}/comments`) {
      const size = Math.min(100, Number(searchParams.get('per_page') ?? 30))
      const page = Number(searchParams.get('page') ?? 1)
      return [200, comments.slice((page - 1) * size, page * size)]
    }
    const edited = comments.find(({ id }) => route === `PATCH /comments/${id}`)
    if (!edited && route !== `POST /${PULL}/comments`) return NOT_FOUND
    if (token !== 'write') return DENIED
    const { body } = await json(request).catch(() => ({}))
    if (typeof body !== 'string' || !body.trim() || body.length > 65_536) return [422, { message: 'Validation Failed' }]
    if (edited) return [200, Object.assign(edited, { body })]
    comments.push({ id: 9000 + comments.length, user: BOT, body })
    return [201, comments.at(-1)]
  }
  const server = createServer(async (request, response) => {
    const [status, body] = await answer(request)
    response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')

  /** Runs a workflow's comment step in a folder that holds what the gate uploaded. */
  const comment = async (
    workflow,
    cwd,
    { result = 'failure', token = 'write', report = 'https://github.test/report' } = {},
  ) => {
    using job = workflowJob(workflow, 'comment', {
      cwd,
      env: {
        PATH: process.env.PATH,
        GITHUB_API_URL: `http://127.0.0.1:${server.address().port}`,
        GITHUB_SERVER_URL: 'https://github.test',
        GITHUB_REPOSITORY: REPOSITORY,
        GITHUB_RUN_ID: '12',
      },
      github: { token, event: { pull_request: { number: PULL, head: { sha: 'c0ffee1' } } } },
      needs: { gate: { result, outputs: { report } } },
    })
    return await job.run('Write the comment')
  }
  return { comments, comment, [Symbol.asyncDispose]: () => once(server.close(), 'close') }
}
