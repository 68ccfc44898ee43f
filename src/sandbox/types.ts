import type { Duplex } from 'node:stream'

export type RuntimeName = 'docker' | 'podman' | 'local'

/** A tool's pinned package. `node` and `python` are the semver ranges that it runs on. */
export interface ToolPackage {
  registry: 'npm' | 'pypi' | 'go'
  name: string
  version: string
  node?: string
  python?: string
}

/** What a runtime needs to install a tool. With neither Dockerfile nor package, the tool runs on the base alone. */
export interface Installable {
  name: string
  /** Its folder is the build context. The package's version is passed as the build argument `VERSION`. */
  dockerfile?: string
  package?: ToolPackage
}

export interface RuntimeOptions {
  /** Detected when absent. */
  runtime?: RuntimeName
  buildNetwork?: string
  /** Where the local runtime installs packages. */
  cacheDir: string
  /** One line for each step of a slow build or install. */
  onProgress?: (line: string) => void
}

export interface Runtime {
  readonly name: RuntimeName
  /** Why this runtime cannot run the tool, or lacks one of the programs; undefined when it can. Installs nothing. */
  obstacle(tool: Installable, programs: readonly string[]): Promise<string | undefined>
  /** Builds or installs, once for the same inputs. Without a tool it gives the base, in which checkers run commands. */
  prepare(tool?: Installable): Promise<Environment>
}

/** A tool that is ready to run. */
export interface Environment {
  /** The tool's own size above the base. */
  readonly installKb: number
  /** The version found installed, where there is a package to ask about. */
  readonly version?: string
  start(options: SandboxOptions): Promise<Sandbox>
}

/** Something in the harness's process that the sandbox may connect to. */
export interface Service {
  /** In a container it listens on this loopback port, under these host names. Locally it gets a free port. */
  port: number
  hosts?: readonly string[]
  accept(connection: Duplex): void
}

export interface SandboxOptions {
  services?: readonly Service[]
  /** Give the container a way out. */
  network?: boolean
  /** Run commands as uid 0, without capabilities, for adapters that expect root. */
  root?: boolean
  resources?: { memoryMb?: number; cpus?: number; processes?: number }
}

/** In a container: `/work`, `/scenario`, `/trace`, `/tool` and the user's home. All exist, and start empty. */
export type Area = 'work' | 'scenario' | 'trace' | 'tool' | 'home'

export interface Command {
  /** The program and its arguments. It starts in the work tree, with stdin closed. */
  argv: readonly string[]
  /** Added to `PATH`, `HOME`, `TMPDIR`, `LANG` and the `LAB_WORK`, `LAB_SCENARIO`, `LAB_TRACE` and `LAB_TOOL` paths. */
  env?: Readonly<Record<string, string>>
  /** Stops the command and all that it started: SIGTERM, then SIGKILL after a short grace. */
  signal?: AbortSignal
  /** Time it and take its peak memory. */
  measure?: boolean
}

/** The start and the end of what a command printed. A line in between says how much was cut. */
export interface Output {
  bytes: Buffer
  cutBytes: number
}

export interface CommandResult {
  /** 128 plus the signal's number when a signal ended it. */
  exitCode: number
  stdout: Output
  stderr: Output
  wallMs: number
  /** The signal stopped it. */
  stopped: boolean
  /** The kernel killed a process for passing the sandbox's memory limit. */
  outOfMemory: boolean
  /** With `measure`: a report in the form of GNU `time -v`, and the largest single process's memory when known. */
  timeReport?: string
  maxRssKb?: number
}

export interface CopiedTree {
  /** The size of the regular files that were there, left-out ones included, caches excluded. */
  kb: number
  /** What was not copied, and why: past a limit, or not a file, folder or link. */
  omitted: { path: string; reason: string }[]
}

/** Methods reject with a `LabError` of code `SANDBOX_LOST` when the engine or the sandbox is gone. */
export interface Sandbox extends AsyncDisposable {
  readonly paths: Readonly<Record<Area, string>>
  /** The origin at which the sandbox reaches a service, such as `http://127.0.0.1:8080`. */
  origin(service: Service): string
  /** Copies a host folder's contents. Links stay links and are never followed. */
  copyIn(hostDir: string, area: Area): Promise<void>
  /** Writes executable files by relative path, replacing whatever is there without following a link. */
  writeFiles(area: Area, files: Readonly<Record<string, string | Uint8Array>>): Promise<void>
  /** When it resolves, no process that the command started is left, so the tree can no longer change. */
  exec(command: Command): Promise<CommandResult>
  /** Copies an area into a host folder, within limits, scrubbing nothing. Never writes outside `hostDir`. */
  copyOut(area: Area, hostDir: string): Promise<CopiedTree>
  /** Resolves once nothing runs in it. Safe to call twice. */
  stop(): Promise<void>
}
