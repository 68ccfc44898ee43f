/** A sound task that needs what cannot be given here. Its cases are skipped, with this message. */
export class Unsupported extends Error {
  constructor(need: string) {
    super(`The task needs ${need}.`)
  }
}
