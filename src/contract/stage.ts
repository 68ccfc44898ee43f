import type { StageOpener } from '../scenario/scenario.ts'
import { ANSWER_FILE, writeRecord } from './record.ts'
import { openSession } from './service/session.ts'
import { overHttp, overMcp } from './service/transports.ts'
import { hasService } from './terms.ts'
import type { ContractOptions } from './types.ts'

/** Fixes the terms of one attempt, runs its service if it has one, and records both for the grader. */
export function contractStage(contract: ContractOptions, solution: string | undefined): StageOpener {
  return async (context) => {
    const { tool, traceDir, settings } = context
    const allowed = new Set(settings.allow?.map((grant) => grant.toLowerCase()))
    const grants = [...allowed].filter((grant) => !contract.withhold?.includes(grant)).sort()
    const review = settings.review === 'scripted'
    const session = openSession({ service: contract.service, reviews: contract.reviews ?? [], grants, review })
    const transport = hasService(contract) ? settings.transport : undefined
    const way = transport && (transport === 'mcp' ? await overMcp(session, context) : overHttp(session))
    return {
      services: way ? [way.service] : [],
      env: (origin) => ({
        LAB_ANSWER_FILE: ANSWER_FILE,
        LAB_GRANTS: grants.join(','),
        ...(way && { LAB_SERVICE_TRANSPORT: settings.transport, ...way.env(origin(way.service)) }),
      }),
      async close() {
        try {
          await way?.close()
        } finally {
          await writeRecord(traceDir, {
            transport,
            grants,
            review,
            solution: tool.manifest.solution ? solution : undefined,
            dropped_calls: session.droppedCalls,
            calls: session.calls,
          })
        }
        if (session.fault) throw session.fault
        return { contract: { transport, grants, review } }
      },
    }
  }
}
