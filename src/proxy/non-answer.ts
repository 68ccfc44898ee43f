import type { Ending } from '../wire/dialect.ts'
import type { Weight } from './faults.ts'
import type { Relay } from './relay.ts'
import type { Halt } from './types.ts'

/** Why a reply that ended in good order is still no answer of the model's. */
export function nonAnswerIn(
  { reader, size }: Pick<Relay, 'reader' | 'size'>,
  { calls, finish, usage }: Ending,
  { kind, isFirst }: { kind: 'turn' | 'side'; isFirst: boolean },
): [Halt, Weight] | undefined {
  const holdsUp = kind === 'turn'
  if (reader.withheld) {
    const message = `The upstream withheld the model's reply to a ${holdsUp ? 'turn' : 'side call'} (${reader.withheld}). Run the case again, or use another provider.`
    return [
      { kind: 'filtered', message },
      { lasts: true, holdsUp },
    ]
  }
  if (!holdsUp || size > 0 || calls.length > 0) return undefined
  // A model may spend its cap on hidden thoughts, or have nothing to add to its work.
  if (usage?.completion && (finish === 'length' || !(isFirst || reader.meansToCall))) return undefined
  const message =
    "The upstream sent an empty reply, with no text and no tool call. Run the case again, or check the server's tool-call parser and context length."
  return [
    { kind: 'upstream-error', message },
    { lasts: false, holdsUp },
  ]
}
