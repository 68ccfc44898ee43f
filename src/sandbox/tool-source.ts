export interface SourceFile {
  path: string
  mode: number
  bytes: Buffer
}

/** A tool that is built from the user's own files. */
export interface ToolSource {
  name: string
  /** Changes with the files. */
  id: string
  /** The folder that `tools/base/source/build.cjs` builds. */
  files: readonly SourceFile[]
  /** A shell command that succeeds when the built program starts. */
  check: string
}
