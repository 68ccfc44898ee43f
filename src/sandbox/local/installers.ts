import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import type { ToolPackage } from '../types.ts'

/** Shell scripts that install the package $1 at version $2 into the folder $0, with its programs in $0/bin. */
export const INSTALL_SCRIPTS: Record<ToolPackage['registry'], string> = {
  npm: 'npm install --global --prefix "$0" --ignore-scripts=false --no-audit --no-fund --no-update-notifier -- "$1@$2"',
  // The venv's own python and pip stay off the PATH: the agent's commands are to get the machine's.
  // A venv links to the Python that made it, and the `python3` on the PATH goes with the sandbox.
  pypi: `"$(python3 -Ic 'import os, sys; print(os.path.realpath(sys.executable))')" -m venv "$0/venv"
    "$0/venv/bin/python" -m pip install --disable-pip-version-check --no-input -- "$1==$2"
    mkdir "$0/bin"
    for program in "$0"/venv/bin/*; do
      case \${program##*/} in python* | pip | pip3* | [Aa]ctivate*) ;; *) ln -s "$program" "$0/bin/" ;; esac
    done`,
  go: 'GOBIN="$0/bin" GOTOOLCHAIN=auto go install -- "$1@$2"',
}

const NETWORK_SETTINGS =
  /^((https?|all|no)_proxy|npm_config_(registry|userconfig|cache|cafile|(https_|no)?proxy)|npm_token|node_auth_token|node_extra_ca_certs|ssl_cert_(file|dir)|(requests|curl)_ca_bundle|git_ssl_cainfo|pip_\w+|go(env|proxy|noproxy|private|sumdb|nosumdb|insecure))$/i

/** Install scripts run under a fresh HOME and without the user's keys, but with the way to the user's registries. */
export function installerEnv(): Record<string, string> {
  const home = homedir()
  const config = process.env.XDG_CONFIG_HOME || join(home, '.config')
  const userFiles = {
    npm_config_userconfig: [join(home, '.npmrc')],
    npm_config_cache: [join(home, '.npm')],
    PIP_CONFIG_FILE: [join(config, 'pip/pip.conf'), join(home, '.pip/pip.conf')],
    GOENV: [join(config, 'go/env'), join(home, 'Library/Application Support/go/env')],
  }
  const env: Record<string, string> = {}
  for (const [name, paths] of Object.entries(userFiles)) {
    const path = paths.find((candidate) => existsSync(candidate))
    if (path && !process.env[name.toUpperCase()]) env[name] = path
  }
  for (const [name, value] of Object.entries(process.env)) if (value && NETWORK_SETTINGS.test(name)) env[name] = value
  return env
}
