export type ServerAddress =
  | { type: 'stdio'; command: string; args?: readonly string[]; env?: Readonly<Record<string, string>>; cwd?: string }
  | { type: 'http'; url: string; headers?: Readonly<Record<string, string>> }

/** `timeoutSeconds` is how long it may take to start and list its tools; 0 for no limit. */
export type ServerSpec = ServerAddress & { name: string; timeoutSeconds: number }

export interface ToolSummary {
  name: string
  description?: string
}

/** `mcp.jsonl`: a `connect` row for each server, then a row for each request that the agent sent it, as each ends. */
export interface McpRow {
  ts: string
  server: string
  method: string
  duration_ms: number
  params?: unknown
  /** Left out for a listing, which the `connect` row sums up. */
  result?: unknown
  error?: { code: number; message: string }
  /** In a `connect` row. */
  tools?: ToolSummary[]
}
