export interface Finding {
  check:
    | 'engine'
    | 'key'
    | 'upstream'
    | 'disk'
    | 'settings'
    | 'pinned'
    | 'adapted'
    | 'turns'
    | 'tools'
    | 'usage'
    | 'price'
  /** `fail`: a run would not work. `warn`: it would, with something lacking. */
  status: 'ok' | 'warn' | 'fail'
  detail: string
  fix?: string
}
