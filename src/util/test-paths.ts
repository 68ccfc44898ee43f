import { posix } from 'node:path'

const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|__snapshots__|__mocks__|__fixtures__|testdata|e2e)\/|^testing\//i
const TEST_FILE = /^(tests?|spec|conftest)\.\w+$|^test[_-]|[._-](tests?|spec|test-d)\.\w+(\.snap)?$/i

/** Tells a repository's tests and their data: by the files and folders that were named, or else by the usual names. */
export function testPaths(named: readonly string[] = []): (path: string) => boolean {
  if (named.length === 0) return (path) => TEST_FOLDER.test(path) || TEST_FILE.test(posix.basename(path))
  const folders = named.map((name) => posix.join(name, '/'))
  return (path) => folders.some((folder) => `${path}/`.startsWith(folder))
}
