import { open, readFile } from 'node:fs/promises'
import { LabError, messageOf } from '../../util/errors.ts'
import { once } from '../../util/memoize.ts'
import { decodeText } from '../../util/text.ts'
import type { Fields } from './row.ts'

/** One row, with only its id read where the file allows that. */
export interface Line {
  /** The file, and the line or row. */
  where: string
  id: unknown
  hasScript: boolean
  fields(): Promise<Fields>
}

const PEEK_BYTES = 2 ** 20
const COLUMNS = ['instance_id', 'FAIL_TO_PASS']

/** The rows of a Parquet, JSON Lines or JSON file. Undefined when it holds something else. */
export async function readTable(path: string): Promise<Line[] | undefined> {
  const file = await open(path)
  const { buffer, bytesRead } = await file.read(Buffer.alloc(PEEK_BYTES)).finally(() => file.close())
  const start = decodeText(buffer.subarray(0, bytesRead))
  if (start.startsWith('PAR1')) return parquetRows(path)
  if (start.startsWith('version https://git-lfs.')) {
    throw new LabError('BAD_TASKS', `${path} is a Git LFS pointer. Clone its repository, and run "git lfs pull".`)
  }
  if (!start.includes('"instance_id"') || !start.includes('"problem_statement"')) return undefined
  return jsonRows(path, decodeText(await readFile(path)))
}

async function parquetRows(path: string): Promise<Line[] | undefined> {
  const { asyncBufferFromFile, parquetMetadataAsync, parquetReadObjects, parquetSchema } = await import('hyparquet')
  const refuse = (error: unknown): never => {
    const fix = 'Download it again, or save it with Snappy compression or as JSON Lines.'
    throw new LabError('BAD_TASKS', `${path} cannot be read as Parquet: ${messageOf(error)}. ${fix}`)
  }
  const file = await asyncBufferFromFile(path)
  const metadata = await parquetMetadataAsync(file).catch(refuse)
  const columns = parquetSchema(metadata).children.map(({ element }) => element.name)
  if (!COLUMNS.every((name) => columns.includes(name))) return undefined
  const all = once(() => parquetReadObjects({ file, metadata }).catch(refuse))
  const ids = await parquetReadObjects({ file, metadata, columns: ['instance_id'] }).catch(refuse)
  return ids.map(({ instance_id }, index) => ({
    where: `${path}, row ${index + 1}`,
    id: instance_id,
    hasScript: columns.includes('eval_script'),
    fields: async () => (await all())[index] ?? {},
  }))
}

function jsonRows(path: string, text: string): Line[] {
  const whole = parse(text, path)
  if (!(whole instanceof LabError)) return [whole].flat().map((row, index) => lineOf(row, `${path}, row ${index + 1}`))
  if (text.trimStart().startsWith('[')) throw whole
  return text.split('\n').flatMap((line, index) => {
    const where = `${path}:${index + 1}`
    return line.trim() ? lineOf(parse(line, where), where) : []
  })
}

function parse(text: string, where: string): unknown {
  try {
    return JSON.parse(text)
  } catch (error) {
    return new LabError('BAD_TASKS', `${where} is not valid JSON: ${messageOf(error)}`)
  }
}

function lineOf(row: unknown, where: string): Line {
  const fields: Fields = Object(row)
  return {
    where,
    id: fields.instance_id,
    hasScript: Boolean(fields.eval_script),
    fields: async () => (row instanceof LabError ? Promise.reject(row) : fields),
  }
}
