import type { Sandbox } from '../../../sandbox/types.ts'
import type { Container } from '../container.ts'
import type { TaskFolder } from '../task-folder.ts'
import { awaitHealth, bash, chore } from './shell.ts'
import { place, upload } from './upload.ts'

const OPEN = 'mkdir -p /logs/agent /logs/verifier /logs/artifacts; chmod 777 /logs/*; printf %s "$1" >>/etc/hosts; pwd'

/** Brings a new sandbox to where Harbor's container is when it has started. Gives the folder in which commands start. */
export async function startUp(sandbox: Sandbox, task: TaskFolder, container: Container): Promise<string> {
  const hosts = Object.entries(container.hosts ?? {}).map(([name, address]) => `${address} ${name}\n`)
  const cwd = (await chore(sandbox, OPEN, hosts.join(''))).trimEnd()
  for (const { source, target } of container.files ?? []) await place(sandbox, source, target)
  if (container.upload) await upload(sandbox, task, { folders: [container.upload], target: cwd })
  if (container.command?.length) await bash(sandbox, '"$@" >/dev/null 2>&1 &', { args: container.command })
  for (const check of container.healthchecks) await awaitHealth(sandbox, check)
  return cwd
}
