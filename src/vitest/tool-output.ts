/** What agents put before a command's output: codex, Qwen Code and Gemini CLI. */
const HEADERS = [
  /^(?:(?:Chunk ID|Wall time|Process|Exit code|Original token count|Total output lines)\b.*\n)+Output:\n?/,
  /^Command: .*?\nDirectory: [^\n]*\nOutput: /s,
  /^<untrusted_context>\s*(?:Output: )?/,
]

function outputField(result: string): string | undefined {
  try {
    const { output } = JSON.parse(result)
    return typeof output === 'string' ? output : undefined
  } catch {
    return undefined
  }
}

/** A tool's result from where its own output begins, after the exit status if a header told of a failure. */
export function outputOf(result: string): string {
  const text = outputField(result) ?? result
  const header = HEADERS.map((pattern) => pattern.exec(text)?.[0]).find(Boolean) ?? ''
  const status = /^(?:Process exited with code|Exit code:) (-?[1-9]\d*)/m.exec(header)?.[1]
  return `${status ? `(exit ${status}) ` : ''}${text.slice(header.length).trim() || '(no output)'}`
}
