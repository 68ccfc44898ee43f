import { createHash } from 'node:crypto'
import { buildLeaderboard } from '../../src/results/leaderboard.ts'
import type { StoredResult } from '../../src/results/store.ts'
import { pageScript, pageStyles } from './assets.ts'
import { boardOf } from './boards.ts'
import type { Report } from './model.ts'
import { pack } from './pack.ts'
import { packTraces } from './traces.ts'

const MAX_TRACE_BYTES = 64 * 1024 * 1024

/**
 * One page that needs nothing else. No stored text is ever part of its markup: all data is in base64, and the script
 * puts it in text nodes.
 */
export async function renderHtmlReport(
  results: readonly StoredResult[],
  maxTraceBytes: number = MAX_TRACE_BYTES,
): Promise<string> {
  const groups = buildLeaderboard(results)
  const shown = groups.flatMap(({ rows }) => rows.flatMap((row) => row.results))
  const [script, styles, { packs, of, cuts }] = await Promise.all([
    pageScript(),
    pageStyles(),
    packTraces(shown, maxTraceBytes),
  ])
  const report: Report = { boards: groups.map((group) => boardOf(group, of)), cuts }
  const index = pack(packs, report)
  const policy = `default-src 'none'; script-src ${allow(script)}; style-src ${allow(styles)}; img-src data:; base-uri 'none'; form-action 'none'`
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Agent lab report</title>
<link rel="icon" href="data:,">
<style>${styles}</style>
</head>
<body>
<div id="report" data-pack="${index}"></div>
<noscript>This report needs JavaScript. "agent-lab report" prints its tables as text.</noscript>
${[...packs].map(([id, text]) => `<script type="text/plain" id="${id}">${text}</script>`).join('\n')}
<!-- The script includes Preact (MIT, Jason Miller) and parts of D3 (ISC, Mike Bostock). -->
<script>${script}</script>
</body>
</html>
`
}

function allow(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`
}
