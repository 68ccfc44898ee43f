const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value)

/** Merges objects by key, and lists by their items' `name`. Other items are added, and `null` removes a key. */
export function overlay(base: unknown, own: unknown): unknown {
  if (Array.isArray(base) && Array.isArray(own)) {
    const twin = (item: unknown, list: unknown[]): unknown =>
      list.find((other) => isRecord(item) && isRecord(other) && item.name !== undefined && item.name === other.name)
    return [...base.map((item) => overlay(item, twin(item, own))), ...own.filter((item) => !twin(item, base))]
  }
  if (!isRecord(base) || !isRecord(own)) return own === undefined ? base : (own ?? undefined)
  return Object.fromEntries(Object.keys({ ...base, ...own }).map((key) => [key, overlay(base[key], own[key])]))
}
