import type { Sandbox, ToolPackage } from './types.ts'

// Each gets the package's name as $0 and the folders to look in as "$@", and prints the version of the topmost copy.
const SHALLOWEST = `awk -F/ '{ print NF " " $0 }' | sort -n | head -n 1 | cut -d ' ' -f 2-`
const PROBES: Record<ToolPackage['registry'], string> = {
  npm: `file=$(find "$@" -xdev -maxdepth 9 -path "*/node_modules/$0/package.json" | ${SHALLOWEST})
    node -p 'require(process.argv[1]).version' "$file"`,
  pypi: `name=$(printf %s "\${0%%[[]*}" | tr -s ._- _)
    dir=$(find "$@" -xdev -maxdepth 10 -iname "$name-*.dist-info" | ${SHALLOWEST})
    sed -n 's/^Version: //p' "$dir/METADATA"`,
  go: `IFS=:; go version -m $PATH "$@" | awk -v name="$0" '$1 == "path" { ours = $2 == name } ours && $1 == "mod" { print $3 }'`,
}

/** A command that prints the version of a package that is really installed below one of the folders. */
export function versionProbe({ registry, name }: ToolPackage, folders: readonly string[]): string[] {
  return ['sh', '-c', PROBES[registry], name, ...folders]
}

export function probedVersion(output: string): string | undefined {
  return /^v?\d[\w.+!-]{0,99}$/m.exec(output)?.[0]
}

export async function installedVersion(
  sandbox: Sandbox,
  pinned: ToolPackage,
  folders: readonly string[],
): Promise<string | undefined> {
  const { stdout } = await sandbox.exec({ argv: versionProbe(pinned, folders) })
  return probedVersion(stdout.bytes.toString())
}
