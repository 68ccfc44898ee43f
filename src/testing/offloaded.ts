import { threadId } from 'node:worker_threads'
import { LabError } from '../util/errors.ts'

export const double = (value: number) => ({ value: value * 2, threadId })

export function refuse(message: string) {
  throw new LabError('REFUSED', message)
}
