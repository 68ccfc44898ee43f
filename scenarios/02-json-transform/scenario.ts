import { expect } from 'vitest'
import { defineScenario } from 'vitest-agent-lab'
import { json } from '../_shared/format.ts'
import { type User, users } from './users.ts'

export default defineScenario({
  description: 'List the active adults among 400 users, oldest first',
  tags: ['data'],
  needs: ['node'],
  files: () => ({ 'users.json': json(users()) }),
  async check(attempt) {
    const adults = ((await attempt.start.json('users.json')) as User[])
      .flatMap(({ id, name, age, active }) => (active && age !== null && age >= 18 ? [{ id, name, age }] : []))
      .sort((a, b) => b.age - a.age || a.id - b.id)
    await expect(attempt).toLeaveUnchanged('users.json')
    await expect(attempt).toHaveJson('adults.json', adults)
    return `${adults.length} active adults, in order`
  },
})
