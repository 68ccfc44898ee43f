/** A judge records each question in a folder of its own, and does not ask again once that holds a reply. */
import { mkdir, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { readRows } from '../../trace/read.ts'
import type { ReplyRow } from '../../trace/rows.ts'
import { listFolder } from '../../util/folder.ts'
import type { Recording } from './recording.ts'

export async function judgeReplies(traceDir: string): Promise<Recording['judge']> {
  const replies: [string, string][] = []
  for (const { name, path, isFolder } of await listFolder(join(traceDir, 'judge'))) {
    if (isFolder) replies.push([name, (await readRows<ReplyRow>(join(path, 'replies.jsonl'))).at(-1)?.text ?? ''])
  }
  return replies.length > 0 ? Object.fromEntries(replies) : undefined
}

export async function restoreJudgeReplies(traceDir: string, replies: Recording['judge'] = {}): Promise<void> {
  for (const [name, text] of Object.entries(replies)) {
    const dir = join(traceDir, 'judge', name)
    const row: ReplyRow = { seq: 1, ts: new Date().toISOString(), text, tool_calls: [], finish_reason: 'stop' }
    await mkdir(dir, { recursive: true })
    await writeFile(join(dir, 'replies.jsonl'), `${JSON.stringify(row)}\n`)
  }
}
