import { PassThrough } from 'node:stream'
import { finished } from 'node:stream/promises'
import type { Container } from 'dockerode'
import type { SidecarResult } from '../../types.ts'

/**
 * Runs a program in a container. When the signal aborts, it lets go of the engine and counts the program as killed.
 * Testcontainers' own `exec` takes no signal, and Docker may never end the output of a program whose container exits.
 */
export async function execIn(
  container: Container,
  argv: readonly string[],
  user: string | undefined,
  abortSignal: AbortSignal,
): Promise<SidecarResult> {
  let output = ''
  const both = new PassThrough({ encoding: 'utf8' }).on('data', (text: string) => {
    output += text
  })
  try {
    const exec = await container.exec({
      Cmd: [...argv],
      User: user,
      AttachStdout: true,
      AttachStderr: true,
      abortSignal,
    })
    const stream = await exec.start({ abortSignal })
    container.modem.demuxStream(stream, both, both)
    await finished(stream, { signal: abortSignal })
    const { ExitCode } = await exec.inspect({ abortSignal })
    return { exitCode: ExitCode ?? -1, output }
  } catch (error) {
    // The engine says 404 or 409 when the container has gone or has stopped.
    if (!abortSignal.aborted && ![404, 409].includes(Object(error).statusCode)) throw error
    return { exitCode: 137, output }
  }
}
