/** The prompts of one conversation: trimmed, and without empty ones. */
export function splitPrompts(text: string): string[] {
  return text.split('---PROMPT---').flatMap((piece) => piece.trim() || [])
}
