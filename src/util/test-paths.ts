import { posix } from 'node:path'

const TEST_FOLDER =
  /(^|\/)(tests?|specs?|__tests__|__snapshots__|__mocks__|__fixtures__|test[_-]?data|e2e)\/|^(testing|fixtures)\//i
const TEST_FILE = /^(tests?|conftest)\.\w+$|^test[_-]|[._-](tests?|test-d)\.\w+$|\.snap$/i
/** In other languages and deeper folders, a spec is usually code or an API's description. */
const SPEC_FILE = /(^|[._-])spec\.([cm]?[jt]sx?|coffee|rb|cr|lua|sh|exs)$/i

/** Tells a repository's tests and their data: by the files and folders that were named, or else by the usual names. */
export function testPaths(named: readonly string[] = []): (path: string) => boolean {
  if (named.length === 0)
    return (path) => TEST_FOLDER.test(path) || SPEC_FILE.test(path) || TEST_FILE.test(posix.basename(path))
  const folders = named.map((name) => posix.join(name, '/'))
  return (path) => folders.some((folder) => `${path}/`.startsWith(folder))
}
