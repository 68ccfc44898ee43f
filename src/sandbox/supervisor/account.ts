import { readIfThere } from './read-if-there.ts'

export interface Account {
  uid: number
  gid: number
  groups: number[]
  home?: string
}

function rowsOf(file: string): string[][] {
  return readIfThere(file)
    .split('\n')
    .map((line) => line.split(':'))
}

/** Reads `user` as the engine does. A uid that the image does not know is allowed, and is in the group 0. */
export function accountOf(user: string): Account {
  const [name = '', group] = user.split(':')
  const groups = rowsOf('/etc/group')
  const find = (rows: string[][], key: string): string[] | undefined =>
    rows.find((row) => row[0] === key) ?? rows.find((row) => row[2] === key)
  const idOf = (row: string[] | undefined, key: string, kind: string): number => {
    const id = row?.[2] ?? (key === 'root' ? '0' : key)
    if (!/^\d+$/.test(id)) throw new Error(`the image has no ${kind} named "${key}"`)
    return Number(id)
  }
  const entry = find(rowsOf('/etc/passwd'), name)
  const joined = groups.filter((row) => !group && entry && row[3]?.split(',').includes(entry[0] ?? ''))
  return {
    uid: idOf(entry, name, 'user'),
    gid: group ? idOf(find(groups, group), group, 'group') : Number(entry?.[3] ?? 0),
    groups: joined.map((row) => Number(row[2])),
    home: entry?.[5] || undefined,
  }
}
