import { lstatSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { TraceFiles } from '../../../src/trace/files.ts'
import { PACK_FILE } from '../../../src/trace/pack/format.ts'

/** A data folder may have come from someone else, and a link in it must not lead to this machine's files. */
export function openTrace(traceDir: string): Promise<TraceFiles> {
  const paths = [dirname(traceDir), traceDir, join(traceDir, PACK_FILE)]
  if (paths.some((path) => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink())) {
    throw new Error('It holds a link, which could lead outside the data folder.')
  }
  return TraceFiles.open(traceDir)
}
