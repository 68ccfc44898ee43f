import { IntervalRetry, StartupCheckStrategy, type StartupStatus, Wait, type WaitStrategy } from 'testcontainers'
import type { SupervisorClient } from '../../supervisor-client.ts'
import type { SidecarSpec } from '../../types.ts'
import { type Condition, portConditions } from './route.ts'
import { READY_SECONDS, type Sidecar } from './types.ts'

const POLL_MS = 50

/**
 * Testcontainers' own port and HTTP strategies need a port on the host, and a service has none. Its command strategy
 * waits without end for a command that hangs.
 */
class Probe extends StartupCheckStrategy {
  readonly #condition: Condition

  constructor(condition: Condition) {
    super()
    this.#condition = condition
  }

  async checkStartupState(): Promise<StartupStatus> {
    return (await this.#condition.holds()) ? 'SUCCESS' : 'PENDING'
  }

  /** As its parent's, but that asks only once a second. */
  override async waitUntilReady(): Promise<void> {
    await new IntervalRetry<StartupStatus, never>(POLL_MS).retryUntil(
      () => this.checkStartupState(),
      (status) => status === 'SUCCESS',
      () => {
        throw new Error(`${this.#condition.failure} after ${this.startupTimeoutMs / 1000} s`)
      },
      this.startupTimeoutMs,
    )
  }
}

/** Testcontainers stops the container before it rejects, so `onFailure` gets the cause ahead of that exit. */
export function readiness(
  spec: SidecarSpec,
  holder: SupervisorClient,
  exec: Sidecar['exec'],
  onFailure: (cause: unknown) => void,
): WaitStrategy {
  const { log, times, command, healthcheck, timeoutSeconds = READY_SECONDS } = spec.ready ?? {}
  const succeeds = async (script: string): Promise<boolean> => {
    const late = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000))
    return (await exec(['/bin/sh', '-c', script], undefined, late)).exitCode === 0
  }
  const strategies = [
    ...portConditions(spec, holder).map((condition) => new Probe(condition)),
    log && Wait.forLogMessage(log, times),
    command && new Probe({ failure: `\`${command}\` does not succeed`, holds: () => succeeds(command) }),
    healthcheck && Wait.forHealthCheck(),
  ]
  const all = Wait.forAll(strategies.flatMap((strategy) => strategy || []))
  const wait = all.waitUntilReady.bind(all)
  all.waitUntilReady = (...args) =>
    wait(...args).catch((cause: unknown) => {
      onFailure(cause)
      throw cause
    })
  return all
}
