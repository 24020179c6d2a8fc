import { ByteBudget, compressionOf, decodedChunks } from "./body.ts";
import type { RawResponse } from "./sender.ts";

/** A body that is about to end is worth this wait: it saves the server a new TLS handshake. */
const LINGER_MS = 20;

interface ResponseContext {
  url: URL;
  tlsVersion: string | null;
  signal: AbortSignal;
  elapsedMs(): number;
  release(reusable: boolean): void;
}

/** An answer whose body is still to be read. Every one must be closed. */
export class EgressResponse {
  readonly status: number;
  /** Where the answer came from, after redirects. */
  readonly url: URL;
  readonly tlsVersion: string | null;
  readonly compression: string | null;
  /** Set-up of the connection plus the time since this request went out on it. */
  readonly elapsedMs: () => number;
  readonly #raw: RawResponse;
  readonly #chunks: AsyncGenerator<Buffer>;
  readonly #release: (reusable: boolean) => void;
  #ended = false;
  #closed = false;

  constructor(raw: RawResponse, context: ResponseContext) {
    this.status = raw.status;
    this.url = context.url;
    this.tlsVersion = context.tlsVersion;
    this.elapsedMs = context.elapsedMs;
    this.#raw = raw;
    this.#release = context.release;
    this.compression = compressionOf(this.header("content-encoding"));
    this.#chunks = decodedChunks(raw.body, this.compression, context.signal);
  }

  headers(name: string): string[] {
    return [this.#raw.headers[name] ?? []].flat().map((value) => value.trim());
  }

  header(name: string): string | null {
    const values = this.#raw.headers[name];
    return (typeof values === "string" ? values : values?.[0])?.trim() ?? null;
  }

  get mediaType(): string | null {
    return this.header("content-type")?.split(";")[0]?.trim().toLowerCase().slice(0, 100) ?? null;
  }

  /** The next decoded chunk, or null at the end. */
  async read(budget: ByteBudget): Promise<Buffer | null> {
    const next = await this.#chunks.next();
    if (next.done) {
      this.#ended = true;
      return null;
    }
    budget.spend(next.value.length);
    return next.value;
  }

  async bytes(maxBytes: number): Promise<Buffer> {
    const budget = new ByteBudget(maxBytes);
    const chunks: Buffer[] = [];
    for (let chunk = await this.read(budget); chunk; chunk = await this.read(budget)) chunks.push(chunk);
    return Buffer.concat(chunks);
  }

  async text(maxBytes: number): Promise<string> {
    return new TextDecoder().decode(await this.bytes(maxBytes));
  }

  /** Lets a short remainder pass, else hangs up. False when the body had not ended. */
  async close(): Promise<boolean> {
    if (this.#closed) return this.#ended;
    this.#closed = true;
    if (!this.#ended) {
      const hangUp = (): void => void this.#raw.body.destroy();
      const linger = setTimeout(hangUp, LINGER_MS);
      await this.bytes(64 * 1024).catch(hangUp);
      clearTimeout(linger);
    }
    this.#release(this.#ended);
    return this.#ended;
  }
}
