import { request } from 'node:http'
import { IntervalRetry, StartupCheckStrategy, type StartupStatus, Wait, type WaitStrategy } from 'testcontainers'
import { parseReply, portsReply } from '../../replies.ts'
import type { SupervisorClient } from '../../supervisor-client.ts'
import type { SidecarSpec } from '../../types.ts'

const POLL_MS = 50
const ANSWER_MS = 2000

/** Testcontainers' own port and HTTP strategies need a port on the host, and a service has none. */
class Probe extends StartupCheckStrategy {
  readonly #failure: string
  readonly #holds: () => Promise<boolean>

  constructor(failure: string, holds: () => Promise<boolean>) {
    super()
    this.#failure = failure
    this.#holds = holds
  }

  async checkStartupState(): Promise<StartupStatus> {
    return (await this.#holds()) ? 'SUCCESS' : 'PENDING'
  }

  /** As its parent's, but that asks only once a second. */
  override async waitUntilReady(): Promise<void> {
    await new IntervalRetry<StartupStatus, never>(POLL_MS).retryUntil(
      () => this.checkStartupState(),
      (status) => status === 'SUCCESS',
      () => {
        throw new Error(`${this.#failure} after ${this.startupTimeoutMs / 1000} s`)
      },
      this.startupTimeoutMs,
    )
  }
}

export async function openPorts(holder: SupervisorClient): Promise<number[]> {
  return parseReply(portsReply, await holder.ask({ op: 'ports' }))
}

export function readiness({ ports = [], ready = {} }: SidecarSpec, holder: SupervisorClient): WaitStrategy {
  const { log, times, command, http, healthcheck } = ready
  const strategies = [
    ...ports.map((port) => new Probe(`Port ${port} is not open`, async () => (await openPorts(holder)).includes(port))),
    http && new Probe(`${http} gives no success`, () => answers(holder, ports[0] ?? 80, http)),
    log && Wait.forLogMessage(log, times),
    command && Wait.forSuccessfulCommand(command),
    healthcheck && Wait.forHealthCheck(),
  ]
  return Wait.forAll(strategies.flatMap((strategy) => strategy || []))
}

async function answers(holder: SupervisorClient, port: number, path: string): Promise<boolean> {
  if (!(await openPorts(holder)).includes(port)) return false
  return new Promise((resolve) => {
    request({ port, path, createConnection: () => holder.dial(port), signal: AbortSignal.timeout(ANSWER_MS) })
      .on('response', (response) => resolve(Number(response.destroy().statusCode) < 400))
      .on('error', () => resolve(false))
      .end()
  })
}
