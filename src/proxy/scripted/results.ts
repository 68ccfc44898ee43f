function parse(text: string): unknown {
  try {
    return JSON.parse(text.slice(text.search(/^[[{]/m), Math.max(text.lastIndexOf('}'), text.lastIndexOf(']')) + 1))
  } catch {
    return undefined
  }
}

function flatten(value: unknown): unknown[] {
  return typeof value === 'object' && value !== null ? [value, ...Object.values(value).flatMap(flatten)] : [value]
}

/** Every object in the JSON that a tool's result holds, whatever lines the agent put around it. */
export function jsonIn(result: string): object[] {
  return flatten(parse(result)).filter((node) => typeof node === 'object' && node !== null)
}

/** The texts that a result may stand for, since some agents wrap output in JSON: its strings, then itself. */
export function textsIn(result: string): string[] {
  return [...flatten(parse(result)).filter((node) => typeof node === 'string'), result]
}
