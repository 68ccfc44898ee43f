import { existsSync, readFileSync } from 'node:fs'
import { readFile, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, it, onTestFinished, vi } from 'vitest'
import { manifestSchema } from '../../../tool/manifest.ts'
import { counter } from '../testing/counter.ts'
import { scratchDir, staged } from '../testing/staged.ts'
import { readCandidateFailure } from './log.ts'
import { withCandidates } from './tools.ts'

const KEY = 'sk-the-real-key-0123456789'
const shell = (script: string) => ['bash', '-c', script]

async function drive(candidate: string[], { signal = new AbortController().signal, workDir = '' } = {}) {
  const { env, traceDir } = await staged({ service: counter }, { allow: ['compute'] })
  workDir ||= await scratchDir()
  const [tool] = await withCandidates([], { candidate, root: workDir, secrets: [KEY] })
  const model = { baseUrl: 'http://127.0.0.1:1/v1', apiKey: 'dummy', name: 'scripted' }
  const outcome = await tool.driver({ prompts: ['Read it.'], model, env, origin: () => '', workDir, traceDir, signal })
  return { ...outcome, workDir, failure: await readCandidateFailure(traceDir) }
}

/** A killed process that nobody has reaped yet is a zombie. */
const isRunning = (pid: string) =>
  existsSync(`/proc/${pid}`) && !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'))

it('sends the task, carries a call and stores the answer', async () => {
  const { exitCode, workDir, failure } = await drive(
    shell(`read -r task; echo '{"type":"call","id":"a","method":"read"}'; read -r reply
      echo "{\\"type\\":\\"answer\\",\\"answer\\":[$task,$reply,9007199254740993]}"`),
  )
  expect([exitCode, failure]).toEqual([0, undefined])
  const text = await readFile(join(workDir, 'answer.json'), 'utf8')
  expect(text).toMatch(/,9007199254740993]\n$/)
  const [task, reply] = JSON.parse(text)
  expect(task).toMatchObject({ type: 'task', protocol: 1, prompts: ['Read it.'], work: workDir, grants: ['compute'] })
  expect(task.methods[0]).toMatchObject({ name: 'read', inputSchema: { type: 'object' } })
  expect(reply).toEqual({ type: 'reply', id: 'a', result: { value: 1 } })
})

it('loses nothing when it writes ahead and exits without reading', async () => {
  const call = JSON.stringify({ type: 'call', method: 'echo', arguments: { pad: 'x'.repeat(2000) } })
  const { answer } = await drive(shell(`yes '${call}' | head -200; printf '{"type":"answer","answer":"done"}'`))
  expect(answer).toBe('done')
})

it.each([
  ['echo hello; sleep 600', 'line 1 is not JSON'],
  [
    'echo "Error: no model" >&2; echo "  at main" >&2; exit 3',
    "exited with code 3 before it answered; stderr has 'Error: no model'",
  ],
  ['true', 'exited with code 0 before it answered'],
  ['kill -KILL $$', 'was ended by SIGKILL before it answered'],
  ['exec >&-; sleep 600', 'closed its output before it answered'],
  ['yes ""', 'over 5000 lines'],
  ['cat /dev/zero', 'line 1 is over 1 MiB'],
])('fails `%s` with the reason', async (script, reason) => {
  const { exitCode, failure, stderr } = await drive(shell(script))
  expect(exitCode).toBe(1)
  expect(failure).toContain(reason)
  expect(stderr).toContain(reason)
})

it("takes a program that is not there for the user's mistake", async () => {
  await expect(drive(['./no-such-program'])).rejects.toMatchObject({ code: 'CANDIDATE_NOT_STARTED' })
})

it('passes arguments as they are, through no shell', async () => {
  const print = 'console.log(JSON.stringify({ type: "answer", answer: process.argv[1] }))'
  expect((await drive([process.execPath, '-e', print, '$(echo hi); *'])).answer).toBe('$(echo hi); *')
})

it('hands on the environment, but no variable that holds the real key', async () => {
  onTestFinished(() => void vi.unstubAllEnvs())
  const variables = { LAB_API_KEY: KEY, OPENCODE_API_KEY: 'short', MY_HEADER: `Bearer ${KEY}`, MY_SETTING: 'kept' }
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value)
  const print = 'console.log(JSON.stringify({ type: "answer", answer: process.env }))'
  const env = JSON.parse((await drive([process.execPath, '-e', print])).answer)
  expect(Object.keys(variables).map((name) => env[name])).toEqual(['dummy', undefined, undefined, 'kept'])
})

it.runIf(process.platform === 'linux').each(['signal', 'answer'])(
  'stops it and its children on the %s',
  async (cause) => {
    const [workDir, controller] = [await scratchDir(), new AbortController()]
    const answer = `while [ ! -e go ]; do sleep 0.05; done; echo '{"type":"answer","answer":1}'`
    const running = drive(shell(`trap '' TERM; sleep 600 & echo $$ $! > pids; ${answer}; wait`), {
      workDir,
      signal: controller.signal,
    })
    const pids = () => readFileSync(join(workDir, 'pids'), 'utf8').trim().split(' ')
    await expect.poll(() => pids().filter(isRunning), { timeout: 60_000 }).toHaveLength(2)
    if (cause === 'signal') controller.abort()
    else await writeFile(join(workDir, 'go'), '')
    expect((await running).failure).toBe(
      cause === 'signal' ? 'the candidate failed: it was stopped before it answered' : undefined,
    )
    await expect.poll(() => pids().filter(isRunning), { timeout: 60_000 }).toEqual([])
  },
)

it("starts a variant where its parent's program is, and fingerprints that program", async () => {
  const [parent, variant] = [await scratchDir(), await scratchDir()]
  const tool = {
    name: 'variant',
    dirs: [parent, variant],
    manifest: manifestSchema.parse({ command: ['bash', 'agent.sh'] }),
  }
  const load = async (answer: string) => {
    await writeFile(join(parent, 'agent.sh'), `echo '{"type":"answer","answer":"${answer}"}'`)
    return (await withCandidates([tool], { root: variant, secrets: [] }))[0]
  }
  const [first, second] = [await load('one'), await load('two')]
  expect(first.files).not.toEqual(second.files)
  const context = {
    prompts: [],
    model: {},
    env: {},
    workDir: variant,
    traceDir: variant,
    signal: new AbortController().signal,
  }
  expect((await second.driver(context)).answer).toBe('two')
  expect(existsSync(join(variant, 'answer.json')), 'only a contract asks for that file').toBe(false)
})
