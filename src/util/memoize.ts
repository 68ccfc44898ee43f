/** Runs `load` once for each key. */
export function memoize<K, V>(load: (key: K) => V): (key: K) => V {
  const known = new Map<K, V>()
  return (key) => {
    if (!known.has(key)) known.set(key, load(key))
    return known.get(key) as V
  }
}

/** Runs `load` on first use. */
export function once<V>(load: () => V): () => V {
  const get = memoize<undefined, V>(load)
  return () => get(undefined)
}
