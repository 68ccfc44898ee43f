/** Something that the lab made and no longer needs. */
export interface Item {
  label: string
  remove(): Promise<unknown>
}
