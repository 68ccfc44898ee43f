import type { TaskFormat } from '../../scenario/task-set.ts'

export const polyglot: TaskFormat = {
  name: 'polyglot',
  expects: "a checkout of Aider's polyglot benchmark, with LANGUAGE/exercises/practice/NAME",
  open: async (location, settings) =>
    location.isFolder ? (await import('./set.ts')).openExercises(location.path, settings) : undefined,
}
