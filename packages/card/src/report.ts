// Public types. The build ships this file as declarations, so it imports nothing.

export type Tier = "card" | "hosting" | "catalog" | "transport" | "consistency" | "registry" | "identity";

export interface SpecRef {
  label: string;
  url: string;
}

/** One rule on one document. */
export interface CheckResult {
  id: string;
  tier: Tier;
  /** An `info` rule is a note, and never fails. */
  level: "must" | "should" | "info";
  title: string;
  status: "pass" | "fail" | "skip";
  /** What was seen, or why nothing was. It may quote the server. */
  detail: string;
  /** Set on a note whose condition does not hold. Its status is then `skip`. */
  noted?: true;
  /** Set when the rule itself failed, which is our fault. Its status is then `skip`. */
  crashed?: true;
  /** Set on a failure, and with `noted`. */
  fix?: string;
  /** The card or catalog: its URL or file, and for an inline one a pointer after `#`. */
  subject: string | null;
  spec: SpecRef;
}

/** Later releases add fields and values. */
export interface DiscoveryReport {
  /** What was asked about, with any token masked. */
  mcpUrl: string;
  /** Of the first card. Null when there is none, or it is inline. */
  cardUrl: string | null;
  /** Where the catalog was found, or else where it was looked for. Null for a file. */
  catalogUrl: string | null;
  cards: { subject: string; url: string | null; name: string | null; version: string | null }[];
  /** False when no request got an answer, so that nothing is known. */
  answered: boolean;
  results: CheckResult[];
  passed: number;
  failed: number;
  skipped: number;
  mustFailures: number;
  /** What a limit of ours or a failed request left unread. */
  notChecked: string[];
  /** One line with the counts. It holds no text of the server's. */
  summary: string;
}

export interface DiscoveryTarget {
  /** The server's endpoint. */
  mcpUrl: string;
  /** Read the card here, instead of looking for it. */
  cardUrl?: string;
  catalogUrl?: string;
  /** The name that the card should have. */
  registryName?: string;
}

/** Null when the card is valid, else what is wrong with it. */
export type ValidateCard = (card: unknown) => string | null;

export interface DiscoveryOptions {
  /** Sends every GET and OPTIONS. */
  fetch?: typeof fetch;
  /** Replaces our validator for `card.schema-valid`. */
  validateCard?: ValidateCard;
  /** For each request. 10,000 by default. */
  timeoutMs?: number;
  /** For each document. 262,144 by default. */
  maxBytes?: number;
  signal?: AbortSignal;
  /** Connect once, for the `transport` and `consistency` rules. Node only, and never through `fetch`. */
  transport?: boolean;
  /** CIDRs. Connect to these alone. Node only, and not for an injected `fetch`. */
  onlyNet?: string[];
  /** Accepted for programs written against mcp-server-card-check, and never called. */
  rawStatus?: (url: string, headers: Record<string, string>, body: string, ms: number) => Promise<unknown>;
}

/** A string is an endpoint, the URL of a card or catalog, or a domain. It rejects only for bad arguments. */
export type CheckDiscovery = (
  target: DiscoveryTarget | string,
  options?: DiscoveryOptions,
) => Promise<DiscoveryReport>;
