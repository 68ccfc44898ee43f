import type { VNode } from 'preact'
import { plainLine } from '../../../../src/util/plain-text.ts'
import { plural } from '../../../format.ts'
import type { Report } from '../../model.ts'
import { Fold } from '../text.tsx'

const OPEN_UP_TO = 5

/** What the figures lack. */
export function Notices({ report: { unread, cuts } }: { report: Report }): VNode {
  return (
    <>
      {unread.length > 0 && (
        <Fold id="unread" class="callout" open={unread.length <= OPEN_UP_TO}>
          <summary>
            {plural(unread.length, 'run')} could not be read. No figure counts {unread.length > 1 ? 'them' : 'it'}, and
            an earlier run of the same case may show instead.
          </summary>
          <ul>
            {unread.map(({ folder, reason }) => (
              <li key={folder}>
                <code>{plainLine(folder)}</code>: {plainLine(reason, 300)}
              </li>
            ))}
          </ul>
        </Fold>
      )}
      {cuts.map((cut) => (
        <p key={cut} class="callout">
          {plainLine(cut)}
        </p>
      ))}
    </>
  )
}
