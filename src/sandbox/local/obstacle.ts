import type { Installable, ToolPackage } from '../types.ts'
import { ask, findProgram, type Toolchain } from './toolchain.ts'

const INSTALLERS: Record<ToolPackage['registry'], string> = { npm: 'npm', pypi: 'python3', go: 'go' }
const OR_ENGINE = 'or start Docker or Podman'

/** Why the host cannot run a tool. Each of `programs` that it has joins the toolchain. */
export async function localObstacle(
  tool: Installable,
  programs: readonly string[],
  toolchain: Toolchain,
): Promise<string | undefined> {
  if (process.platform === 'win32') return `the local runtime needs Linux or macOS: use WSL, ${OR_ENGINE}`
  if (tool.dockerfile && !tool.package) {
    return `${tool.name} has only a Dockerfile: give it a "package" or a "source" in tool.json, ${OR_ENGINE}`
  }
  const missing = [...new Set(['bash', ...programs])].filter((name) => !addProgram(toolchain, name))
  if (missing.length > 0) return `this machine lacks ${missing.join(' and ')}: install what is missing, ${OR_ENGINE}`
  return tool.package && packageObstacle(tool.name, tool.package, toolchain)
}

function addProgram(toolchain: Toolchain, name: string): boolean {
  // A shim that led nowhere must not come back as the program.
  const path = toolchain.get(name) ?? (/^(python3?|go)$|\//.test(name) ? undefined : findProgram(name))
  if (path) toolchain.set(name, path)
  return path !== undefined
}

async function packageObstacle(name: string, pinned: ToolPackage, toolchain: Toolchain): Promise<string | undefined> {
  const installer = toolchain.get(INSTALLERS[pinned.registry])
  if (!installer) {
    return `${name} is installed with ${INSTALLERS[pinned.registry]}, which this machine lacks: install it, ${OR_ENGINE}`
  }
  const node = await mismatch(name, 'Node', process.versions.node, pinned.node)
  if (node || (pinned.registry !== 'pypi' && !pinned.python)) return node
  const python = toolchain.get('python3')
  const version = python && (await ask(python, '-Ic', 'import platform; print(platform.python_version())'))
  if (pinned.registry === 'pypi' && !(await ask(installer, '-Ic', 'import ensurepip, venv; print(1)'))) {
    return `${name} is installed into a Python venv, which this Python cannot make: install python3-venv, ${OR_ENGINE}`
  }
  return mismatch(name, 'Python', version, pinned.python)
}

async function mismatch(name: string, language: string, have?: string, range?: string): Promise<string | undefined> {
  if (!range) return undefined
  const { default: semver } = await import('semver')
  if (semver.satisfies(semver.coerce(have) ?? '', range)) return undefined
  return `${name} needs ${language} ${range}, and this machine has ${have ?? 'none'}: switch to one that fits, ${OR_ENGINE}`
}
