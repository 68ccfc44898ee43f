/** What a mock answers in place of a reply. `body` replaces the protocol's usual error shape. */
export class Refusal {
  constructor(message, { status = 400, body = undefined, ...fields } = {}) {
    Object.assign(this, { message, status, body, fields })
  }
}

export function refuseIf(condition, message, details = undefined) {
  if (condition) throw new Refusal(message, details)
}

/** The first field that is not among the space-separated names. */
export const strayIn = (holder, names) => Object.keys(holder ?? {}).find((name) => !names.split(/\s+/).includes(name))

/** Stands for a signature or for encrypted reasoning: only the mock that made one takes it back. */
export const SEALED = 'c2VhbGVkIGJ5IHRoZSBtb2Nr'
export const THOUGHT = 'Let me see.'
