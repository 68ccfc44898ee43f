import type { VNode } from 'preact'
import { distinct } from '../../../../src/results/collections.ts'
import { plainLine } from '../../../../src/util/plain-text.ts'
import { type Route, replaceRoute } from '../state/route.ts'
import type { GridRow } from './grid-rows.ts'

const VERDICTS = ['passed', 'failed', 'errored', 'skipped', 'ungraded', 'not started', 'unfinished']

export function GridFilters({ rows, route }: { rows: GridRow[]; route: Route }): VNode {
  const set = (change: Route): void => replaceRoute({ ...route, ...change, page: undefined, at: undefined })
  const tags = distinct([...rows.flatMap((row) => row.tags), route.tag])
  const select = (name: 'tag' | 'verdict', label: string, options: string[]): VNode => (
    <select
      aria-label={label}
      value={route[name] ?? ''}
      onChange={({ currentTarget }) => set({ [name]: currentTarget.value || undefined })}
    >
      <option value="">Any {name}</option>
      {options.map((option) => (
        <option key={option} value={option}>
          {plainLine(option)}
        </option>
      ))}
    </select>
  )
  return (
    <search class="filters">
      <input
        type="search"
        aria-label="Search"
        placeholder="Search scenarios, tags and reasons"
        value={route.q ?? ''}
        onInput={({ currentTarget }) => set({ q: currentTarget.value || undefined })}
      />
      {tags.length > 0 && select('tag', 'Tag', tags)}
      {select('verdict', 'Verdict', [...new Set([...VERDICTS, ...(route.verdict ? [route.verdict] : [])])])}
      <label>
        <input
          type="checkbox"
          checked={route.disagree !== undefined}
          onChange={({ currentTarget }) => set({ disagree: currentTarget.checked ? 'yes' : undefined })}
        />
        Where they disagree
      </label>
    </search>
  )
}
