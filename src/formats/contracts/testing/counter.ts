import * as z from 'zod'
import { defineService, Refusal } from '../service.ts'

export const counter = defineService({
  state: { value: 1 },
  methods: {
    read: { description: 'Reads it.', grant: 'compute', input: z.strictObject({}), run: (_, state) => state },
    echo: { description: 'Echoes.', input: z.looseObject({}), run: (input) => input },
    meddle: { description: 'Changes its copy.', input: z.strictObject({}), run: (_, state) => ++state.value },
    set: {
      description: 'Sets it.',
      grant: 'edits',
      input: z.strictObject({ value: z.int() }),
      change: (input) => input,
    },
    fail: {
      description: 'Refuses or breaks.',
      input: z.strictObject({ bug: z.boolean() }),
      run({ bug }) {
        throw bug ? new TypeError('oops') : new Refusal('no_thanks', 'No.')
      },
    },
  },
})
