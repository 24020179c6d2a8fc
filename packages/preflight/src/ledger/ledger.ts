import { DAY } from "@mcp-trust/core";
import type { BlindPin } from "@mcp-trust/judge";
import type { Count, OperatorLoad } from "@mcp-trust/store/preflight";
import type { DomainListings } from "@mcp-trust/store/site";
import type { ToolSummary } from "../answer/details.ts";
import type { EndpointView, Listed } from "../answer/endpoint-view.ts";
import type { RemoteMcp } from "../answer/shapes.ts";
import type { UrlTarget } from "../question/target.ts";

export const MAX_PINS = 20_000;
export const PIN_LIFETIME_MS = 90 * DAY;

export type Counts = Map<string, Count>;

/** What the index holds for a URL. With `indexed`, it is answered from there. */
export interface Known {
  listed: Listed;
  /** For a domain, with an index to ask. */
  neighbours?: DomainListings;
  indexed?: {
    view: EndpointView;
    history: Pick<RemoteMcp, "grade" | "score" | "deductions" | "recent_changes" | "endpoint_id">;
  };
}

/** The counts and the crawler's visits. */
export interface CounterReader {
  read(keys: string[]): Promise<Counts>;
  crawlerWaitMs(host: string, spacingMs: number): Promise<number>;
  operatorLoad(host: string): Promise<OperatorLoad>;
}

/** One step that no other caller can come between. */
export interface CounterTransaction extends CounterReader {
  write(counts: Counts): Promise<void>;
  holdCrawler(host: string, ms: number, starts: boolean): Promise<void>;
}

/** What preflight remembers: in the index's database, or with no index in the process. */
export interface Ledger {
  known(target: UrlTarget): Promise<Known>;
  toolsOf(endpointId: string): Promise<ToolSummary[] | undefined>;
  /** Whether a request to this URL would reach an endpoint that is listed or has opted out. */
  isOffLimits(url: URL): Promise<boolean>;
  isOptedOut(host: string): Promise<boolean>;
  addOne(key: string, windowMs: number): Promise<Count>;
  /** Holds up no probe. What it reads may have changed by the time that it returns. */
  readCounters<Result>(work: (counters: CounterReader) => Promise<Result>): Promise<Result>;
  withCounters<Result>(work: (counters: CounterTransaction) => Promise<Result>): Promise<Result>;
  /** Null when there is no room for a new pin. A pin is never pushed out by others. */
  repin<Step extends { pin: BlindPin }>(
    key: string,
    follow: (known: BlindPin | null) => Step,
  ): Promise<Step | null>;
}
