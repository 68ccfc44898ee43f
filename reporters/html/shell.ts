import { createHash } from 'node:crypto'
import { pageScript, pageStyles } from './assets.ts'
import type { Packs } from './pack.ts'

/** With `index`, the id of the pack that holds the `Report`. Without, the page asks the server that it came from. */
interface Held {
  index: string
  /** What the overview needs stands before the script, so that it is drawn while the rest is still being read. */
  early: Packs
  late: Packs
}

/** No stored text is ever part of the markup: all data is in base64 or fetched, and the script puts it in text nodes. */
export async function pageOf(held?: Held): Promise<string> {
  const [script, styles] = await Promise.all([pageScript(), pageStyles()])
  const policy = `default-src 'none'; script-src ${allow(script)}; style-src ${allow(styles)}; img-src data:; base-uri 'none'; form-action 'none'`
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}${held ? '' : "; connect-src 'self'"}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Agent lab report</title>
<link rel="icon" href="data:,">
<style>${styles}</style>
</head>
<body>
<div id="report" data-pack="${held?.index ?? ''}"></div>
<noscript>This report needs JavaScript. "agent-lab report" prints its tables as text.</noscript>
${tagsOf(held?.early)}
<!-- The script includes Preact (MIT, Jason Miller) and parts of D3 (ISC, Mike Bostock). -->
<script>${script}</script>
${tagsOf(held?.late)}
</body>
</html>
`
}

function tagsOf(packs: Packs = new Map()): string {
  return [...packs].map(([id, text]) => `<script type="text/plain" id="${id}">${text}</script>`).join('\n')
}

function allow(source: string): string {
  return `'sha256-${createHash('sha256').update(source).digest('base64')}'`
}
