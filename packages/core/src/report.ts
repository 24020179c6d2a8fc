// The package's public types. The build ships this file as its declarations, so it imports nothing.

export type Status = "PASS" | "AUTH_GATED" | "FAIL" | "UNKNOWN";
export type Grade = "A" | "B" | "C" | "D" | "F";

export interface Finding {
  id: string;
  level: "error" | "warn" | "info";
  /** It may quote the server. */
  message: string;
  fix: string;
  source: string;
  /** Ids in the OWASP MCP Top 10. */
  owasp: string[];
  /** The first few tools that it is about. */
  tools?: string[];
  /** Set on `rule_not_checked`: the id of our rule that crashed. */
  rule?: string;
}

export interface Deduction {
  id: string;
  points: number;
  title: string;
  evidence: string;
  fix: string;
}

/** What a definition says that its tool can do. It is the server's word, not a test. */
export interface ToolCapabilities<Capability extends string = string> {
  tool: string;
  capabilities: Capability[];
  /** Where each was read. `word` is the parameter's name, or the allowed value. */
  evidence: {
    capability: Capability;
    source: "name" | "description" | "parameter" | "value";
    word: string | null;
  }[];
  /** Its `destructiveHint`, which does not say what it destroys, and so is no capability. */
  declaredDestructive: boolean;
}

export interface ServerCardSummary {
  /** `invalid` is a broken MUST in the card itself. Null when we could not tell. */
  status: "valid" | "invalid" | "none" | null;
  url: string | null;
  /** The last line of `mcp-trust card`, for the rules that a probe can judge. */
  summary: string;
}

/** Whether an index was shown the same tools. */
export interface IndexComparison {
  /**
   * `earlier`: it saw this list, and another since. `unstable`: only tools differ that it found to change
   * with each request. `differs` is the finding `differs_from_index`.
   */
  status: "same" | "earlier" | "unstable" | "differs" | "signed_in" | "not_compared";
  /** A sentence on the result, or why there is none. */
  summary: string;
  /** The index's newest list, and when it last saw that. */
  toolsHash: string | null;
  seenAt: string | null;
  /** From that list to the one that we were shown, worst first. They have the fields of a feed's changes. */
  changes: { severity: "review" | "breaking" | "additive" | "wording" | "cosmetic"; sentence: string }[];
}

/** Later releases add fields and values. */
export interface CheckReport {
  schemaVersion: 1;
  /** With any token masked. Null for a saved tool list, like `state`. */
  url: string | null;
  state: string | null;
  status: Status;
  /** One sentence on what was seen. It may quote the server. */
  reason: string;
  /** What made the status FAIL: a state, finding ids, or `min-grade`. */
  failedOn: string[];
  score: number | null;
  grade: Grade | null;
  /** A credential was sent, so `score` and `grade` are not the public ones. */
  signedIn: boolean;
  deductions: Deduction[];
  /** What an A needs beyond its points, and this server lacks. */
  shortOfA: string[];
  /** The kinds of heuristic flag that were raised. */
  flags: string[];
  /** What its tools can do: `runs_code`, `deletes`, `pays`, `sends`, `takes_credentials`. Null if none was read. */
  capabilities: string[] | null;
  /** The first 1,000 tools that have a capability or are declared destructive. */
  toolCapabilities: ToolCapabilities[] | null;
  toolsHash: string | null;
  /** Of the rest of each tool, such as `_meta`, and the declared capabilities. */
  metadataHash: string | null;
  toolCount: number | null;
  toolsBytes: number | null;
  toolsTokensEstimate: number | null;
  transport: "streamable_http" | "sse" | null;
  protocolVersion: string | null;
  checkedAt: string | null;
  /** Null when none was looked for. It affects neither status nor score. */
  serverCard: ServerCardSummary | null;
  /** Only with `--index`. */
  index?: IndexComparison;
  /** Worst first. */
  findings: Finding[];
  notChecked: string[];
}

export interface CheckOptions {
  /** For the whole MCP conversation. 12,000 by default. */
  timeoutMs?: number;
  /** How long to keep trying a server that does not answer yet. */
  waitMs?: number;
  /** CIDRs. Connect to these alone. */
  onlyNet?: string[];
  /** Findings to leave out, each as `ID` or `ID:TOOL`. */
  ignore?: string[];
  /** What fails besides errors: `warn`, `flag` or finding ids. */
  failOn?: string[];
  minGrade?: Grade;
  /** Sent with the MCP requests to the target's origin. `${NAME}` in a value is read from the environment. */
  headers?: Record<string, string>;
  /** Use the token that `mcp-trust login` stored for this URL. */
  useLogin?: boolean;
  /** A tool list that could not be read whole makes the status UNKNOWN. */
  requireTools?: boolean;
  signal?: AbortSignal;
}

/** Probes a URL read-only, or judges the `tools` of a `tools/list` result. It rejects only for bad arguments. */
export type Check = (target: string | { tools: unknown[] }, options?: CheckOptions) => Promise<CheckReport>;
