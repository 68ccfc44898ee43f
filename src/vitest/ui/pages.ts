import type { RunnerTask, RunnerTaskResultPack } from 'vitest'
import type { Reporter, TestModule, TestProject } from 'vitest/node'
import type { Board } from './board.ts'

interface Socket {
  send(text: string): void
}

/** The reporter through which Vitest tells the open pages. It is not in Vitest's types. */
interface Link extends Required<Pick<Reporter, 'onTestModuleCollected' | 'onTestRunStart' | 'onTestRunEnd'>> {
  onTaskUpdate(packs: RunnerTaskResultPack[], events: unknown[]): unknown
  wss: { clients: Set<Socket>; on(event: 'connection', listener: (socket: Socket) => void): void }
}

/** For `page.js`, in the form of Vitest's own messages, whose client ignores it. */
function tell(socket: Socket, what: 'say' | 'reload', text = ''): void {
  socket.send(JSON.stringify([{ agentLab: '1', text: '2' }, what, text]))
}

/** The open pages. They are told what the board shows, in place of what Vitest knows of the lab. */
export class Pages {
  readonly #lab: TestProject
  readonly #board: Board
  readonly #link: Link
  readonly #own: Link
  #module?: TestModule

  constructor(lab: TestProject, board: Board) {
    this.#lab = lab
    this.#board = board
    const reporters: Link[] = Reflect.get(lab.vitest, 'reporters')
    const link = reporters.find((reporter) => 'wss' in reporter) as Link
    const own: Link = Object.getPrototypeOf(link)
    this.#link = link
    this.#own = own
    Object.assign(link, {
      onTestModuleQueued: (module: TestModule) => (module.project === lab ? this.#disguise(module) : undefined),
      onTestModuleCollected: (module) =>
        module.project === lab ? this.collected(module, true) : own.onTestModuleCollected.call(link, module),
      onTaskUpdate: (packs, events) => own.onTaskUpdate.call(link, this.#shownPacks(packs), events),
      onTestRunEnd: (modules, errors, reason) => {
        if (modules.some(({ project }) => project === lab)) this.#ended(reason === 'interrupted')
        return own.onTestRunEnd.call(link, modules, errors, reason)
      },
    } satisfies Partial<Link> & Reporter)
    link.wss.on('connection', (socket) => board.problem && tell(socket, 'say', board.problem))
  }

  collected(module: TestModule, willRun: boolean): void {
    const ids = (): string => this.#board.tests.map(({ id }) => id).join()
    const before = this.#module && ids()
    this.#module = module
    this.#board.collected(Reflect.get(module, 'task'), willRun)
    this.#disguise(module)
    this.refresh()
    if (this.#board.problem) this.say(this.#board.problem)
    // A page neither drops the row of a case that is gone nor sorts a new one in.
    if (before !== undefined && before !== ids()) for (const socket of this.#link.wss.clients) tell(socket, 'reload')
  }

  /** A page forgets a case's verdict when its button is pressed, whatever comes of that. */
  refresh(): void {
    const [link, own, module, { file, isBusy }] = [this.#link, this.#own, this.#module, this.#board]
    if (!module || !file) return
    own.onTestModuleCollected.call(link, module)
    if (isBusy) return void own.onTaskUpdate.call(link, [this.#packOf(file)], [])
    own.onTestRunStart.call(link, [])
    own.onTestRunEnd.call(link, [], this.#lab.vitest.state.getUnhandledErrors() as [], 'passed')
  }

  /** Shows a line across the page, or clears it. */
  say(text?: string): void {
    for (const socket of this.#link.wss.clients) tell(socket, 'say', text)
  }

  #ended(interrupted: boolean): void {
    this.#board.ended(interrupted)
    if (this.#module) this.#own.onTestModuleCollected.call(this.#link, this.#module)
    if (this.#board.problem) this.say(this.#board.problem)
  }

  /** A page gets the file as JSON, also when it connects, and nothing else in Vitest takes it that way. */
  #disguise(module: TestModule): void {
    const task = Reflect.get(module, 'task')
    const value = (): unknown => this.#board.view(this.#board.file ?? task)
    Object.defineProperty(task, 'toJSON', { value, configurable: true })
  }

  #shownPacks(packs: RunnerTaskResultPack[]): RunnerTaskResultPack[] {
    const changed = new Set<RunnerTask>()
    const others = packs.filter(([id]) => {
      const task = this.#lab.vitest.state.idMap.get(id)
      if (!task || task.file !== this.#board.file) return true
      for (let each: RunnerTask | undefined = task; each; each = each.suite) changed.add(each)
      changed.add(task.file)
      return false
    })
    return [...others, ...[...changed].map((task) => this.#packOf(task))]
  }

  #packOf(task: RunnerTask): RunnerTaskResultPack {
    const { result, meta } = this.#board.shown(task)
    return [task.id, result, meta]
  }
}
