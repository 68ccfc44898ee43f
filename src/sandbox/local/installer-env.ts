import { existsSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'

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
