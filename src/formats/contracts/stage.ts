import type { StageOpener } from '../../scenario/scenario.ts'
import type { Tool } from '../../tool/tool.ts'
import { ANSWER_FILE, writeRecord } from './record.ts'
import { openDispatcher } from './service/dispatcher.ts'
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
    const dispatcher = openDispatcher({ service: contract.service, reviews: contract.reviews ?? [], grants, review })
    const transport = hasService(contract) ? settings.transport : undefined
    const way = transport && (transport === 'mcp' ? await overMcp(dispatcher, context) : overHttp(dispatcher))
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
            solution: scriptRunBy(tool, solution),
            dropped_calls: dispatcher.droppedCalls,
            calls: dispatcher.calls,
          })
        }
        if (dispatcher.fault) throw dispatcher.fault
        return { contract: { transport, grants, review } }
      },
    }
  }
}

/** A script of `wrong/` or `right/` is credited with the solution only if it runs it. */
function scriptRunBy({ manifest, files }: Tool, solution = ''): string | undefined {
  if (!manifest.solution) return undefined
  const adapter = files?.['adapter.sh'] ?? ''
  return adapter.includes('solution.sh') ? `${adapter}\n${solution}` : adapter
}
