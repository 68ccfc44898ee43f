import { finished } from 'node:stream/promises'
import type { HostConfig } from 'dockerode'
import { GenericContainer, type StartedTestContainer } from 'testcontainers'
import { LabError, messageOf } from '../../../util/errors.ts'
import { logTail } from '../../log-tail.ts'
import { OWNER } from '../../owner.ts'
import { splice } from '../../supervisor/relay.ts'
import { SupervisorClient, type Transport } from '../../supervisor-client.ts'
import type { Route, SidecarSpec } from '../../types.ts'
import { inletsOf } from '../../wiring.ts'
import { OWNER_LABEL, resourceLimits } from '../container-spec.ts'
import type { Engine } from '../engine.ts'
import type { Image } from '../images.ts'
import { attach, type launch } from '../launch.ts'
import { openPorts, readiness } from './readiness.ts'

const READY_SECONDS = 60

export interface SidecarPlan extends Pick<Route, 'name' | 'address' | 'aliases'> {
  spec: SidecarSpec
  image: Image
}

class JoinedContainer extends GenericContainer {
  protected override containerCreated: (id: string) => Promise<void>

  constructor(image: string, hostConfig: HostConfig, onCreated: (id: string) => Promise<void>) {
    super(image)
    this.hostConfig = hostConfig
    this.containerCreated = onCreated
  }
}

/**
 * One service. Its container joins the network and the processes of a holder, which is a supervisor without a network.
 * The holder relays its connections, and when the holder's lease ends, the kernel ends the service too.
 */
export class Sidecar {
  readonly #engine: Engine
  readonly #plan: SidecarPlan
  readonly #holder: SupervisorClient
  readonly #holderId: string
  #output: Transport | undefined
  #started: StartedTestContainer | undefined
  #log = ''

  constructor(engine: Engine, plan: SidecarPlan, { container, transport }: Awaited<ReturnType<typeof launch>>) {
    this.#engine = engine
    this.#plan = plan
    this.#holder = new SupervisorClient(transport)
    this.#holderId = container.id
  }

  /** Resolves once it is ready. */
  async start(): Promise<Route> {
    const { name, address, aliases, spec, image } = this.#plan
    const holder = this.#holder
    try {
      this.#started = await new Promise((resolve, reject) => {
        this.#container(() => reject(new Error('It exited')))
          .start()
          .then(resolve, reject)
      })
    } catch (error) {
      throw new LabError('SERVICE_FAILED', this.#report(`did not get ready. ${messageOf(error).trim()}`))
    }
    const ports = [...new Set([...(spec.ports ?? []), ...image.ports, ...(await openPorts(holder))])]
    return { name, address, aliases, ports, connect: (port, connection) => splice(connection, holder.dial(port)) }
  }

  /** Lets it reach other services, except at a port that it has itself. */
  async reach(routes: readonly Route[]): Promise<void> {
    const own = [...(this.#plan.spec.ports ?? []), ...this.#plan.image.ports]
    await this.#holder.listen(routes.flatMap(inletsOf).filter(({ port }) => !own.includes(port)))
  }

  async failure(): Promise<string | undefined> {
    const container = this.#engine.api.getContainer(this.#started?.getId() ?? this.#holderId)
    const found = await container.inspect().catch(() => undefined)
    return found?.State.Running ? undefined : this.#report('has stopped')
  }

  async exec(argv: readonly string[], user?: string): Promise<{ exitCode: number; output: string }> {
    const failure = await this.failure()
    if (failure || !this.#started) throw new LabError('SERVICE_FAILED', failure ?? this.#report('has not started'))
    const { exitCode, output } = await this.#started.exec([...argv], { user })
    return { exitCode, output }
  }

  async stop(): Promise<void> {
    await Promise.all([this.#output?.close(), this.#holder.close()])
  }

  #container(onExit: () => void): GenericContainer {
    const { spec, image } = this.#plan
    const joined = `container:${this.#holderId}`
    const hostConfig = { AutoRemove: true, PidMode: joined, ...resourceLimits(this.#engine) }
    // The engine removes it when it exits, and its log with it.
    const listen = async (id: string): Promise<void> => {
      this.#output = await attach(this.#engine, this.#engine.api.getContainer(id))
      for (const stream of [this.#output.stdout, this.#output.stderr]) {
        stream.on('data', (chunk: Buffer) => {
          this.#log = `${this.#log}${chunk}`.slice(-20_000)
        })
      }
      finished(this.#output.stdout).then(onExit, onExit)
    }
    const container = new JoinedContainer(image.tag, hostConfig, listen)
      .withAutoCleanup(false)
      .withNetworkMode(joined)
      .withLabels({ [OWNER_LABEL]: OWNER })
      .withEnvironment({ ...spec.env })
      .withWaitStrategy(readiness(spec, this.#holder))
      .withStartupTimeout((spec.ready?.timeoutSeconds ?? READY_SECONDS) * 1000)
    if (spec.entrypoint) container.withEntrypoint([...spec.entrypoint])
    if (spec.command) container.withCommand([...spec.command])
    return spec.user ? container.withUser(spec.user) : container
  }

  #report(problem: string): string {
    return `The service ${this.#plan.name} ${problem}.${this.#log.trim() && ` Its log ends:\n${logTail(this.#log)}`}`
  }
}
