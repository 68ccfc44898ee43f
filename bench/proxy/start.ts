import { type ChildProcess, fork } from 'node:child_process'
import { once } from 'node:events'

export interface Server extends AsyncDisposable {
  origin: string
  child: ChildProcess
}

export async function start(name: 'upstream' | 'server', ...args: string[]): Promise<Server> {
  const execArgv = [...process.execArgv, '--expose-gc']
  const child = fork(new URL(`./${name}.ts`, import.meta.url), args, { execArgv })
  const [origin] = await once(child, 'message')
  const stop = async (): Promise<void> => {
    if (child.kill()) await once(child, 'exit')
  }
  return { origin, child, [Symbol.asyncDispose]: stop }
}
