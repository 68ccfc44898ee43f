import { readFile } from 'node:fs/promises'
import { createInterface } from 'node:readline'
import { Readable } from 'node:stream'
import { rootCertificates } from 'node:tls'
import { pack } from 'tar-stream'
import { LabError, messageOf } from '../../util/errors.ts'
import { logTail } from '../log-tail.ts'
import type { RuntimeOptions } from '../types.ts'
import { CA_BUNDLE, CA_CONTEXT_DIR, isCaStep, rewrite } from './dockerfile.ts'
import type { Engine } from './engine.ts'
import type { ContextEntry, Recipe } from './recipe.ts'

const DOCKERFILE = '.agent-lab.Dockerfile'
const PROXY_VARIABLES = /^(https?|all|no)_proxy$/i
const OFFLINE = /Temporary failure (in name resolution|resolving)|EAI_AGAIN|Could not resolve|ENOTFOUND|ENETUNREACH/i

/** Testcontainers' own builder has no network option and drops the log, so this uses its client directly. */
export async function buildImage(engine: Engine, recipe: Recipe, options: RuntimeOptions): Promise<void> {
  const name = recipe.tag.split(':')[0]
  let log = ''
  try {
    const proxies = Object.entries(process.env).flatMap(([name, value = '']) =>
      PROXY_VARIABLES.test(name) ? [[name, value]] : [],
    )
    const events = await engine.api.buildImage(await contextArchive(recipe), {
      t: recipe.tag,
      dockerfile: DOCKERFILE,
      buildargs: { ...Object.fromEntries(proxies), ...recipe.args },
      forcerm: true,
      ...(options.buildNetwork && { networkmode: options.buildNetwork }),
    })
    for await (const line of createInterface({ input: events })) {
      const { stream = '', error }: { stream?: string; error?: string } = line.trim() ? JSON.parse(line) : {}
      if (error) throw new Error(error.trim())
      if (isCaStep(stream)) continue
      log = `${log}${stream}`.slice(-20_000)
      const step = /^(\[\d+\/\d+\] )?step \d+\/\d+ ?: (.*)/i.exec(stream)?.[2]
      if (step) options.onProgress?.(`${name}: ${step.replace(/\s+/g, ' ').slice(0, 100)}`)
    }
    // A connection that is cut ends the log as a success does.
    await engine.api.getImage(recipe.tag).inspect()
  } catch (error) {
    const offline = OFFLINE.test(log) && options.buildNetwork !== 'host'
    const hint = offline ? "\nThe build could not reach the network. LAB_BUILD_NETWORK=host gives it the host's." : ''
    const ending = log ? `\nThe log ends:\n${logTail(log)}` : ''
    throw new LabError('BUILD_FAILED', `Could not build ${recipe.path}: ${messageOf(error)}${ending}${hint}`)
  }
}

async function contextArchive(recipe: Recipe): Promise<Readable> {
  const certificates = await certificateFiles()
  const dockerfile = rewrite(recipe.dockerfile, { baseTag: recipe.baseTag, ca: certificates.length > 0 })
  const archive = pack()
  // The engine leaves what .dockerignore names out of a `COPY .`, but only if that is the Dockerfile or itself.
  const own = [textFile(DOCKERFILE, dockerfile), textFile('.dockerignore', `${DOCKERFILE}\n.dockerignore\n`)]
  for (const { bytes, ...header } of [...recipe.context, ...certificates, ...own]) {
    archive.entry({ ...header, mtime: new Date(Date.UTC(2000, 0)) }, bytes ?? Buffer.alloc(0))
  }
  archive.finalize()
  return Readable.from(archive)
}

function textFile(name: string, text: string): ContextEntry {
  return { name, type: 'file', mode: 0o644, bytes: Buffer.from(text) }
}

/** Most programs take a bundle in place of their own, not beside it, so the public roots go in too. */
async function certificateFiles(): Promise<ContextEntry[]> {
  const path = process.env.NODE_EXTRA_CA_CERTS
  if (!path) return []
  const extra = await readFile(path, 'utf8').catch((error: unknown) => {
    throw new Error(`NODE_EXTRA_CA_CERTS names a file that cannot be read (${messageOf(error)})`)
  })
  // Only certificates: such a file sometimes holds a private key as well, and the bundle stays in the image.
  const added = extra.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []
  return [
    { name: CA_CONTEXT_DIR, type: 'directory', mode: 0o755 },
    textFile(`${CA_CONTEXT_DIR}apt.conf`, `Acquire::https::CaInfo "${CA_BUNDLE}";\n`),
    textFile(`${CA_CONTEXT_DIR}bundle.crt`, `${[...rootCertificates, ...added].join('\n')}\n`),
  ]
}
