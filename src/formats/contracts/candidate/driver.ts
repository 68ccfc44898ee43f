import { rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { PassThrough } from 'node:stream'
import { stringify } from 'lossless-json'
import { type ServerProcess, startProcess } from '../../../mcp/server-process.ts'
import { brief } from '../../../scenario/check-failure.ts'
import type { Driver, DriverContext } from '../../../tool/tool.ts'
import { LabError } from '../../../util/errors.ts'
import { type LogRow, writeCandidateLog } from './log.ts'
import { MAX_TOTAL_MIB, ProtocolError, parseMessage, readLines } from './protocol.ts'
import { connectService, type ServiceClient } from './service-client.ts'

export interface Program {
  argv: readonly string[]
  cwd: string
  /** Free of real keys. */
  env: Readonly<Record<string, string>>
}

/** Runs one attempt of a program that speaks JSON lines. */
export async function driveCandidate({ argv, cwd, env }: Program, context: DriverContext): ReturnType<Driver> {
  const { model, workDir, traceDir, signal } = context
  const service = await connectService(context.env, signal)
  const [command = '', ...args] = argv
  const own = { LAB_WORK: workDir, LAB_BASE_URL: model.baseUrl, LAB_MODEL: model.name, LAB_API_KEY: model.apiKey }
  const child = startProcess({ type: 'stdio', command, args, cwd, env: { ...env, ...context.env, ...own } })
  const log: LogRow[] = []
  try {
    const answer = await converse(child, service, context, log).finally(child.stop)
    const json = stringify(answer) ?? 'null'
    if (context.env.LAB_ANSWER_FILE) {
      const path = join(workDir, context.env.LAB_ANSWER_FILE)
      await rm(path, { force: true, recursive: true })
      await writeFile(path, `${json}\n`)
    }
    return { exitCode: 0, answer: typeof answer === 'string' ? answer : json, stderr: child.stderr() }
  } catch (error) {
    if (!signal.aborted && !(error instanceof ProtocolError)) throw error
    const failure = `the candidate failed: ${signal.aborted ? 'it was stopped before it answered' : (error as Error).message}`
    log.push({ failure })
    return { exitCode: 1, stderr: `${child.stderr()}\n${failure}\n`.trimStart() }
  } finally {
    await service.close()
    await writeCandidateLog(traceDir, log)
  }
}

async function converse(
  child: ServerProcess,
  service: ServiceClient,
  context: DriverContext,
  log: LogRow[],
): Promise<unknown> {
  const { prompts, env, workDir, signal } = context
  function send(message: object): void {
    const line = JSON.stringify(message)
    log.push({ from: 'harness', line })
    child.stdin.write(`${line}\n`)
  }

  // Read ahead, so that nothing is lost when it writes many lines and exits without waiting for the replies.
  const output = child.stdout.pipe(new PassThrough({ highWaterMark: MAX_TOTAL_MIB * 2 ** 20, signal }))
  void child.ended.then(() => output.end())

  const grants = env.LAB_GRANTS ? env.LAB_GRANTS.split(',') : []
  send({ type: 'task', protocol: 1, prompts, work: workDir, grants, methods: service.methods })
  for await (const [line, number] of readLines(output)) {
    log.push({ from: 'candidate', line })
    const message = parseMessage(line, number)
    if (message.type === 'answer') return message.answer
    send({ type: 'reply', id: message.id, ...(await service.call(message.method, message.arguments)) })
  }

  await child.stop()
  // That signal is ours.
  const ending = (await child.ended).replace('was ended by SIGTERM', 'closed its output')
  const errors = child.stderr().trim().split('\n')
  const lastWords = errors.findLast((line) => /^\S*error\b/i.test(line)) ?? errors.at(-1)
  if (log.length === 1 && /^could not|code 12[67]$/.test(ending)) {
    throw new LabError('CANDIDATE_NOT_STARTED', `The candidate ${ending}: ${brief(lastWords)}. Correct its command.`)
  }
  throw new ProtocolError(`it ${ending} before it answered${lastWords ? `; stderr has ${brief(lastWords)}` : ''}`)
}
