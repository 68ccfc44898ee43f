import { openAiError } from '../chat/error.ts'
import type { Dialect } from '../dialect.ts'
import { readResponsesRequest } from './request.ts'
import { ToolTable } from './tool-table.ts'
import { responsesStreamWriter, responsesWholeWriter } from './writer.ts'

export const responses: Dialect = {
  name: 'responses',
  translate(body) {
    const dropped = new Set<string>()
    const table = new ToolTable(dropped)
    const request = readResponsesRequest(body, table, dropped)
    const writer = request.stream ? responsesStreamWriter : responsesWholeWriter
    return {
      request,
      dropped,
      writer: (meta) => writer(meta, table),
      nameOf: (name, namespace) => table.calledName(name, namespace),
    }
  },
  errorBody: openAiError,
}
