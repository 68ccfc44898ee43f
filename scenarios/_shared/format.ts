/** RFC 4180, quoting only the fields that need it, as spreadsheets do. */
export function csv(rows: readonly (readonly (string | number)[])[]): string {
  const field = (value: string | number): string =>
    /[",\n]/.test(String(value)) ? `"${String(value).replaceAll('"', '""')}"` : String(value)
  return rows.map((row) => `${row.map(field).join(',')}\n`).join('')
}

export function json(value: unknown): string {
  return `${JSON.stringify(value, null, 2)}\n`
}

/** 1250 as `12.50`. */
export function decimal(cents: number): string {
  return (cents / 100).toFixed(2)
}
