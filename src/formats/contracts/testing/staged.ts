import { execFile } from 'node:child_process'
import { once } from 'node:events'
import { mkdtemp, rm } from 'node:fs/promises'
import { type AddressInfo, createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { fileURLToPath } from 'node:url'
import { promisify } from 'node:util'
import { onTestFinished } from 'vitest'
import type { LabOptions } from '../../../settings/options.ts'
import { loadSettings } from '../../../settings/settings.ts'
import { manifestSchema } from '../../../tool/manifest.ts'
import { contractStage } from '../stage.ts'
import type { ContractOptions } from '../types.ts'

const CLIENT = fileURLToPath(new URL('../service/call-service.mjs', import.meta.url))

export async function scratchDir(): Promise<string> {
  const dir = await mkdtemp(join(tmpdir(), 'contract-'))
  onTestFinished(() => rm(dir, { recursive: true, force: true }))
  return dir
}

/** A contract's stage on a loopback port, until the test ends. */
export async function staged(contract: Partial<ContractOptions>, options: LabOptions = {}) {
  const traceDir = await scratchDir()
  const stage = await contractStage(
    { answer: 0, evidence: [], ...contract },
    undefined,
  )({
    tool: { name: 'test', manifest: manifestSchema.parse({}), dirs: [] },
    traceDir,
    settings: loadSettings({ cwd: traceDir, options, env: {} }),
    signal: new AbortController().signal,
  })
  const server = createServer((socket) => stage.services[0]?.accept(socket)).listen(0, '127.0.0.1')
  await once(server, 'listening')
  let closing: ReturnType<typeof stage.close> | undefined
  const close = () => (closing ??= stage.close().finally(() => server.close()))
  onTestFinished(async () => void (await close().catch(() => {})))
  const env = stage.env(() => `http://127.0.0.1:${(server.address() as AddressInfo).port}`)

  /** Through the program that agents are given. */
  async function call(...args: string[]) {
    return JSON.parse((await promisify(execFile)(process.execPath, [CLIENT, ...args], { env })).stdout)
  }
  return { traceDir, env, call, close }
}
