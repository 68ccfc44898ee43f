import type { Settings } from '../settings/settings.ts'
import type { Entry } from '../util/folder.ts'
import type { Scenario } from './scenario.ts'

/** One task of a set, of which nothing has been read but its name. */
export interface Task {
  id: string
  /** The folder or file that defines it. */
  path: string
  /**
   * Called for each task that the sample and the names select, which a listing makes thousands. So it reads a few small
   * files, and leaves the rest to the scenario's own functions. A throw errors this task alone.
   */
  load(): Scenario | Promise<Scenario>
}

export interface TaskSet {
  tasks: Task[]
  /** Where the content states one. Otherwise it is the commit, or a digest. */
  revision?: string
  /** It was chosen among the sets in its file. */
  isPart?: boolean
}

/** What `LAB_TASKS` names, on this machine. */
export interface TaskLocation extends Entry {
  /** What followed a `#` after the path, to choose among the sets in one file. */
  part?: string
}

/** Somebody else's way of publishing a benchmark. */
export interface TaskFormat {
  /** As results record it. */
  name: string
  /** What it looks for, for the message about a path that no format recognises. */
  expects: string
  /** Undefined when the content is not in this format. A throw refuses the whole run. */
  open(location: TaskLocation, settings: Settings): Promise<TaskSet | undefined>
}
