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
const PAGE_ROWS = 100;
/** A page that is too large is asked for again with this many times fewer rows. */
const SHRINK_FACTOR = 4;
const REQUEST_TIMEOUT_MS = 60 * SECOND;
const RETRY_WAITS_MS = [250, 1000, 3000];
const LONGEST_BACK_OFF_MS = 30 * SECOND;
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

/** Going on from the same cursor would fail again, so the next walk starts over. */
export class DeadEnd extends UserError {}

type Reply = { rows: Json[]; cursor: string | null; length: number };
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
  return { rows: page.servers, cursor: asString(nextCursor ?? next_cursor) || null, length: text.length };
}

function overTheCap(error: unknown): "too_large" {
  if (error instanceof EgressError && error.kind === "cap") return "too_large";
  throw error;
}

interface Retrying {
  /** A request gets a few quick tries. Once the registry has answered another, they go on for this long. */
  retryForMs?: number;
  wait?: typeof pause;
}

/** The registry's read API, paced and retried. Close it after each walk. */
export class RegistryApi {
  readonly #servers: string;
  readonly #visit: Visit;
  readonly #signal: AbortSignal;
  /** A registry on this machine has no shared limit to respect, short of a 429. */
  readonly #limit: RateLimit | null;
  readonly #retryForMs: number;
  readonly #wait: typeof pause;
  #hasAnswered = false;
  #pageRows = PAGE_ROWS;

  constructor(
    base: string,
    egress: EgressOptions,
    signal: AbortSignal,
    { retryForMs = 0, wait = pause }: Retrying = {},
  ) {
    this.#servers = serversUrl(base);
    this.#visit = new Visit({ ...egress, trustedOrigin: new URL(base).origin });
    this.#signal = signal;
    this.#limit = isLoopback(base) ? null : new RateLimit();
    this.#retryForMs = retryForMs;
    this.#wait = wait;
  }

  /** One page of every version of every name, deleted ones too, and the cursor of the next. */
  async page(updatedSince: string | null, cursor: string | null): Promise<Reply> {
    const query = new URLSearchParams({ include_deleted: "true" });
    if (updatedSince) query.set("updated_since", updatedSince);
    if (cursor) query.set("cursor", cursor);
    for (;;) {
      const reply = await this.#get(`?limit=${this.#pageRows}&${query}`);
      if (reply !== "too_large") {
        if (reply.length < PAGE_BYTES / SHRINK_FACTOR)
          this.#pageRows = Math.min(PAGE_ROWS, 2 * this.#pageRows);
        return reply;
      }
      if (this.#pageRows === 1) throw this.deadEnd("a page of one entry is over 16 MiB");
      this.#pageRows = Math.max(1, Math.floor(this.#pageRows / SHRINK_FACTOR));
    }
  }

  /** Empty when the name has been erased. This route has no pages, so a large answer cannot be split. */
  async versions(name: string): Promise<Json[] | "too_large"> {
    const path = `/${encodeURIComponent(name)}/versions?include_deleted=true`;
    const reply = await this.#get(path, { rows: [], cursor: null, length: 0 });
    return reply === "too_large" ? reply : reply.rows;
  }

  deadEnd(problem: string): DeadEnd {
    return new DeadEnd(this.#failure(problem).message);
  }

  close(): void {
    this.#visit.close();
  }

  #failure(problem: string): UserError {
    return new UserError(`the registry at ${new URL(this.#servers).origin} cannot be read: ${problem}`);
  }

  #backOffMs({ status }: Trouble, tries: number, spentMs: number): number | undefined {
    const doubling = Math.min(SECOND * 2 ** tries, LONGEST_BACK_OFF_MS);
    const isPatient = this.#hasAnswered && spentMs < this.#retryForMs;
    const quick = status === 429 && tries < RATE_LIMITED_TRIES ? doubling : RETRY_WAITS_MS[tries];
    return quick ?? (isPatient ? doubling : undefined);
  }

  async #get(path: string, ifNotFound?: Reply): Promise<Reply | "too_large"> {
    const startedAt = Date.now();
    for (let tries = 0; ; tries++) {
      const paceMs = this.#limit?.take(Date.now());
      if (paceMs) await this.#wait(paceMs, this.#signal);
      const reply = await this.#tryOnce(new URL(this.#servers + path));
      this.#signal.throwIfAborted();
      if (reply === "too_large" || "rows" in reply) {
        this.#hasAnswered = true;
        return reply;
      }
      if (reply.status === 404 && ifNotFound) return ifNotFound;
      if (!reply.retry) throw this.deadEnd(reply.problem);
      const backOffMs = this.#backOffMs(reply, tries, Date.now() - startedAt);
      if (backOffMs === undefined) throw this.#failure(reply.problem);
      const waitMs = Math.max(reply.waitMs ?? backOffMs, Math.min(backOffMs, SECOND));
      if (waitMs > LONGEST_WAIT_MS) throw this.#failure(`it asks us to wait ${formatDuration(waitMs)}`);
      await this.#wait(waitMs, this.#signal);
    }
  }

  async #tryOnce(url: URL): Promise<Reply | Trouble | "too_large"> {
    const { signal, clear } = deadline(REQUEST_TIMEOUT_MS, this.#signal);
    const headers = { accept: "application/json", "accept-encoding": "gzip" };
    try {
      const response = await this.#visit.request(url, { method: "GET", headers, signal });
      try {
        const { status } = response;
        if (status === 200) return await response.text(PAGE_BYTES).then(readPage, overTheCap);
        const waitMs = parseRetryAfter(response.header("retry-after"));
        return {
          problem: `it answers HTTP ${status}`,
          retry: status === 408 || status === 429 || status >= 500,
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
