import { clip, deadline, formatDuration, normaliseUrl } from "@mcp-trust/core";
import { type Fetched, type Head, KEPT_HEADERS, type Silence } from "../seen.ts";
import { mediaTypeOf } from "../standard.ts";
import { bodyOf, isConclusive } from "./documents.ts";

export interface Outgoing {
  method: "GET" | "OPTIONS";
  headers: Record<string, string>;
  signal: AbortSignal;
}

/** An answer whose body is still to be read. */
interface Incoming extends Omit<Head, "headers"> {
  /** Repeated headers are joined with commas. */
  header(name: string): string | null;
  /** The next piece, or null at the end. */
  read(): Promise<Uint8Array | null>;
  close(): Promise<unknown>;
}

/** The one way out: the guarded connections of Node, or a `fetch`. */
export interface Client {
  /** It follows the redirects of a GET within the origin. */
  send(url: URL, request: Outgoing): Promise<Incoming>;
  /** What an error from `send` or `read` means. */
  explain(error: unknown): Silence;
  /** Requests so far, with redirects. */
  sent(): number;
  /** False in a browser, which keeps `Origin` to itself. */
  setsOrigin: boolean;
}

/** Lets what many endpoints would each ask for be fetched once. A key's fragment says what it holds. */
export interface SharedReads {
  get(key: URL): Promise<object | undefined>;
  set(key: URL, value: object): Promise<void>;
}

export interface Limits {
  requests: number;
  /** For each request. */
  timeoutMs: number;
  maxBytes: number;
  signal?: AbortSignal;
}

export interface Exchange {
  head: Head;
  link: string | null;
  bytes: Uint8Array;
  isCut: boolean;
}

export const DEFAULT_LIMITS = { requests: 100, timeoutMs: 10_000, maxBytes: 256 * 1024 };
const TIMEOUTS_IN_ALL = 6;
const REDIRECTS = 3;
const FAILURES_PER_ORIGIN = 2;

async function readUpTo(incoming: Incoming, most: number): Promise<Pick<Exchange, "bytes" | "isCut">> {
  const pieces: Uint8Array<ArrayBuffer>[] = [];
  let length = 0;
  while (length <= most) {
    const piece = await incoming.read();
    if (!piece) break;
    pieces.push(piece as Uint8Array<ArrayBuffer>);
    length += piece.length;
  }
  return { bytes: new Uint8Array(await new Blob(pieces).arrayBuffer()), isCut: length > most };
}

function headOf({ url, status, tls, isFiltered, header }: Incoming): Head {
  const kept = KEPT_HEADERS.flatMap((name) => {
    const value = header(name);
    return value === null ? [] : [[name, clip(value, 2000)]];
  });
  return { url, status, tls, isFiltered, headers: Object.fromEntries(kept) };
}

/** The requests of one search, one at a time and within its limits. A document is fetched once. */
export class Reader {
  answered = false;
  readonly setsOrigin: boolean;
  readonly #client: Client;
  readonly #limits: Limits;
  readonly #shared: SharedReads | undefined;
  readonly #endsAt: number;
  readonly #documents = new Map<string, Fetched>();
  readonly #failures = new Map<string, Silence[]>();

  constructor(client: Client, limits: Limits, shared?: SharedReads) {
    this.#client = client;
    this.#limits = limits;
    this.#shared = shared;
    this.setsOrigin = client.setsOrigin;
    this.#endsAt = Date.now() + TIMEOUTS_IN_ALL * limits.timeoutMs;
  }

  /** Why no more can be asked, or null. */
  get spent(): string | null {
    const { requests, timeoutMs, signal } = this.#limits;
    if (this.#client.sent() + REDIRECTS >= requests) return `our limit of ${requests} requests was reached`;
    if (signal?.aborted) return "our time was up";
    const allowed = formatDuration(TIMEOUTS_IN_ALL * timeoutMs);
    return Date.now() < this.#endsAt ? null : `our limit of ${allowed} in all was reached`;
  }

  #refusal(url: URL): Silence | null {
    const failures = this.#failures.get(url.origin) ?? [];
    if (normaliseUrl(url.href).problem === "credential") {
      return { kind: "barred", failure: "the URL carries a credential, which we do not send" };
    }
    if (failures.length >= FAILURES_PER_ORIGIN) return failures.at(-1) ?? null;
    return this.spent === null ? null : { kind: "limit", failure: this.spent };
  }

  /** The body is read only when `wantsBody`, and only of a 200. */
  async exchange(
    url: URL,
    { method, headers }: Omit<Outgoing, "signal">,
    wantsBody = false,
  ): Promise<Exchange | Silence> {
    const refusal = this.#refusal(url);
    if (refusal) return refusal;
    const { timeoutMs, maxBytes, signal: overall } = this.#limits;
    const { signal, clear } = deadline(timeoutMs, overall);
    try {
      const incoming = await this.#client.send(url, { method, headers, signal });
      try {
        const head = headOf(incoming);
        this.answered ||= isConclusive(head.status);
        if (head.status === 429) {
          const asked: Silence = { kind: "limit", failure: "the host asked us to slow down" };
          this.#failures.set(url.origin, Array(FAILURES_PER_ORIGIN).fill(asked));
        }
        const isStream = mediaTypeOf(head.headers["content-type"]) === "text/event-stream";
        const reads = wantsBody && head.status === 200 && !isStream;
        const body = reads ? await readUpTo(incoming, maxBytes) : { bytes: new Uint8Array(), isCut: false };
        return { head, link: incoming.header("link"), ...body };
      } finally {
        await incoming.close();
      }
    } catch (error) {
      if (overall?.aborted) return { kind: "limit", failure: "our time was up" };
      const silence = this.#client.explain(error);
      const earlier = this.#failures.get(url.origin) ?? [];
      if (silence.kind === "unanswered") this.#failures.set(url.origin, [...earlier, silence]);
      return silence;
    } finally {
      clear();
    }
  }

  async head(url: string, request: Omit<Outgoing, "signal">): Promise<Head | Silence> {
    const exchange = await this.exchange(new URL(url), request);
    return "head" in exchange ? exchange.head : exchange;
  }

  async document(url: string, type: string): Promise<Fetched> {
    const fetched = this.#documents.get(url) ?? (await this.#fetch(url, type));
    this.#documents.set(url, fetched);
    return fetched;
  }

  /** What `document` gave for a URL, if it was asked. */
  known(url: string): Fetched | undefined {
    return this.#documents.get(url);
  }

  /** For a document that other endpoints may name too. */
  async sharedDocument(url: string, type: string): Promise<Fetched> {
    const isSure = (fetched: Fetched): boolean => "status" in fetched && isConclusive(fetched.status);
    return this.known(url) ?? this.sharing(url, "document", () => this.document(url, type), isSure);
  }

  async sharing<Value extends object>(
    url: string,
    what: "document" | "catalog-search",
    read: () => Promise<Value>,
    isWorthKeeping: (value: Value) => boolean,
  ): Promise<Value> {
    const key = new URL(`#${what}`, url);
    const kept = await this.#shared?.get(key);
    if (kept) return kept as Value;
    const value = await read();
    if (isWorthKeeping(value)) await this.#shared?.set(key, value);
    return value;
  }

  async #fetch(url: string, type: string): Promise<Fetched> {
    const headers = { accept: `${type}, application/json;q=0.9` };
    const exchange = await this.exchange(new URL(url), { method: "GET", headers }, true);
    if ("failure" in exchange) return exchange;
    const { head, bytes, isCut } = exchange;
    const isOpened = head.status === 200 && mediaTypeOf(head.headers["content-type"]) !== "text/event-stream";
    const body = isOpened ? bodyOf(bytes, head) : ({ kind: "none" } as const);
    if (!isCut || body.kind === "page") return { ...head, body };
    return {
      kind: "limit",
      failure: `it is over our limit of ${Math.ceil(this.#limits.maxBytes / 1024)} KiB`,
    };
  }
}
