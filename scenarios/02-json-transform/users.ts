import { seeded } from '../_shared/random.ts'

const GIVEN = ['Amara', 'Bo', 'Chloé', 'Dmitri', 'Esi', 'Farid', 'Greta', 'Hana', 'Iñigo', 'Jun', 'Kavya', 'Lars']
const FAMILY = ['Abara', 'Berg', 'Castaño', "D'Souza", 'Eze', 'Fujii', 'Gruber', 'Haddad', 'Ivanov', 'Løkke']

export interface User {
  id: number
  name: string
  age: number | null
  active: boolean
  newsletter: { active: boolean; topics: string[] }
}

export function users(): User[] {
  const random = seeded(202_009)
  return Array.from({ length: 400 }, (_, n) => ({
    // Unique, out of order and of varying length, so that neither file order nor a sort as text will do.
    id: ((n + 1) * 769) % 2003,
    name: `${random.pick(GIVEN)} ${random.pick(FAMILY)}`,
    age: random.chance(0.04) ? null : random.int(13, 74),
    active: random.chance(0.6),
    newsletter: { active: random.chance(0.5), topics: [random.pick(['releases', 'events', 'tips'])] },
  }))
}
