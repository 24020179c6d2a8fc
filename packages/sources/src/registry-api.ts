import {
  asObject,
  asString,
  deadline,
  formatDuration,
  isLoopback,
  isObject,
  type Json,
  MINUTE,
  messageOf,
  pause,
  SECOND,
  UserError,
} from "@mcp-trust/core";
import { EgressError, type EgressOptions, parseRetryAfter, Visit } from "@mcp-trust/egress";

export const OFFICIAL_REGISTRY = "https://registry.modelcontextprotocol.io";

const PAGE_BYTES = 16 * 1024 * 1024;
const REQUEST_TIMEOUT_MS = 30 * SECOND;
const RETRY_WAITS_MS = [250, 1000, 3000];
const RATE_LIMITED_TRIES = 6;
const LONGEST_WAIT_MS = 5 * MINUTE;

// The official registry allows 180 requests a minute with a burst of 540. We stay below both.
const BURST = 100;
const REFILL_MS = 400;

/** A bucket of requests that refills at a steady rate. */
export class RateLimit {
  #emptyAt = Number.NEGATIVE_INFINITY;

  /** Takes one request, and says how long to wait before sending it. */
  take(now: number): number {
    this.#emptyAt = Math.max(this.#emptyAt, now - BURST * REFILL_MS) + REFILL_MS;
    return Math.max(0, this.#emptyAt - now);
  }
}

/** Takes the base URL with or without the API's own path, as people paste both. */
export function serversUrl(base: string): string {
  const { origin, pathname } = new URL(base);
  return `${origin}${pathname.replace(/(?:\/v0(?:\.1)?(?:\/servers)?)?\/*$/, "")}/v0.1/servers`;
}

type Reply = { rows: Json[]; cursor: string | null };
type Trouble = { problem: string; retry: boolean; status?: number; waitMs?: number | null };

function readPage(text: string): Reply | Trouble {
  let page: Json;
  try {
    page = JSON.parse(text);
  } catch {
    return { problem: "its answer is not JSON", retry: true };
  }
  if (!isObject(page) || !Array.isArray(page.servers))
    return { problem: "its answer lists no servers", retry: true };
  const { nextCursor, next_cursor } = asObject(page.metadata);
  return { rows: page.servers, cursor: asString(nextCursor ?? next_cursor) || null };
}

/** The registry's read API, paced and retried. Close it after each walk. */
export class RegistryApi {
  readonly #servers: string;
  readonly #visit: Visit;
  readonly #signal: AbortSignal;
  /** A registry on this machine has no shared limit to respect, short of a 429. */
  readonly #limit: RateLimit | null;

  constructor(base: string, egress: EgressOptions, signal: AbortSignal) {
    this.#servers = serversUrl(base);
    this.#visit = new Visit({ ...egress, trustedOrigin: new URL(base).origin });
    this.#signal = signal;
    this.#limit = isLoopback(base) ? null : new RateLimit();
  }

  /** Every version of every name, deleted ones too, a page at a time. */
  async *pages(updatedSince: string | null): AsyncGenerator<Json[]> {
    const seen = new Set<string>();
    const query = new URLSearchParams({ limit: "100", include_deleted: "true" });
    if (updatedSince) query.set("updated_since", updatedSince);
    for (;;) {
      const { rows, cursor } = await this.#get(`?${query}`);
      yield rows;
      if (cursor === null) return;
      if (seen.has(cursor)) throw this.#failure("its pages go round in a circle");
      seen.add(cursor);
      query.set("cursor", cursor);
    }
  }

  /** Empty when the name has been erased. */
  async versions(name: string): Promise<Json[]> {
    const path = `/${encodeURIComponent(name)}/versions?include_deleted=true`;
    return (await this.#get(path, { rows: [], cursor: null })).rows;
  }

  close(): void {
    this.#visit.close();
  }

  #failure(problem: string): UserError {
    return new UserError(`the registry at ${new URL(this.#servers).origin} cannot be read: ${problem}`);
  }

  async #get(path: string, ifNotFound?: Reply): Promise<Reply> {
    for (let tries = 0; ; tries++) {
      const paceMs = this.#limit?.take(Date.now());
      if (paceMs) await pause(paceMs, this.#signal);
      const reply = await this.#tryOnce(new URL(this.#servers + path));
      this.#signal.throwIfAborted();
      if ("rows" in reply) return reply;
      if (reply.status === 404 && ifNotFound) return ifNotFound;
      const isRateLimit = reply.status === 429 && tries < RATE_LIMITED_TRIES;
      const backOffMs = isRateLimit ? SECOND * 2 ** tries : RETRY_WAITS_MS[tries];
      if (!reply.retry || backOffMs === undefined) throw this.#failure(reply.problem);
      const waitMs = reply.waitMs ?? backOffMs;
      if (waitMs > LONGEST_WAIT_MS) throw this.#failure(`it asks us to wait ${formatDuration(waitMs)}`);
      await pause(waitMs, this.#signal);
    }
  }

  async #tryOnce(url: URL): Promise<Reply | Trouble> {
    const { signal, clear } = deadline(REQUEST_TIMEOUT_MS, this.#signal);
    const headers = { accept: "application/json", "accept-encoding": "gzip" };
    try {
      const response = await this.#visit.request(url, { method: "GET", headers, signal });
      try {
        const { status } = response;
        if (status === 200) return readPage(await response.text(PAGE_BYTES));
        const waitMs = parseRetryAfter(response.header("retry-after"));
        return {
          problem: `it answers HTTP ${status}`,
          retry: status === 429 || status >= 500,
          status,
          waitMs,
        };
      } finally {
        await response.close();
      }
    } catch (error) {
      if (!(error instanceof EgressError)) throw error;
      return {
        problem: messageOf(error),
        retry: !["barred", "redirect", "certificate"].includes(error.kind),
      };
    } finally {
      clear();
    }
  }
}
