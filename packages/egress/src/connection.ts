import type { Socket } from "node:net";
import type { SecureContext } from "node:tls";
import { hostOf, type TlsFacts } from "@mcp-trust/core";
import { Client, type Dispatcher } from "undici";
import type { FairClock } from "./clock.ts";
import { dial, type OpenSocket } from "./dial.ts";
import { EgressError, timedOut, toEgressError } from "./failure.ts";
import { type GuardPolicy, vet } from "./guard.ts";
import { startTls, tlsFacts } from "./tls.ts";

export interface EgressOptions extends GuardPolicy {
  userAgent: string;
  /** Replaces the system's certificate authorities. */
  trust?: SecureContext;
  openSocket?: OpenSocket;
}

export interface OutgoingRequest {
  method: "GET" | "POST" | "DELETE";
  headers?: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

interface ConnectionContext {
  options: EgressOptions;
  clock: FairClock;
  onTls(facts: TlsFacts): void;
}

const CLOSED = AbortSignal.abort();

/** One kept-alive connection to one origin. Each time it is opened it passes the guard. */
export class Connection {
  readonly origin: string;
  /** TCP and TLS set-up. DNS is left out: a slow resolver is ours. */
  setUpMs = 0;
  readyAt = 0;
  readonly #context: ConnectionContext;
  readonly #client: Client;
  #signal = CLOSED;

  constructor(origin: string, context: ConnectionContext) {
    this.origin = origin;
    this.#context = context;
    this.#client = new Client(origin, {
      // The caller's signal is the only timer: these two would miss a slow drip.
      headersTimeout: 0,
      bodyTimeout: 0,
      maxHeaderSize: 64 * 1024,
      connect: (_target, done) => {
        this.#open().then(
          (socket) => done(null, socket),
          (error: unknown) => done(toEgressError(error), null),
        );
      },
    });
  }

  async #open(): Promise<Socket> {
    const { options, clock, onTls } = this.#context;
    const signal = this.#signal;
    if (signal.aborted) throw timedOut();
    const url = new URL(this.origin);
    const isSecure = url.protocol === "https:";
    const addresses = await vet(url, options, signal);
    const startedAt = clock.now();
    const tcp = await dial(addresses, Number(url.port) || (isSecure ? 443 : 80), signal, options.openSocket);
    const secure = isSecure ? await startTls(tcp, hostOf(url), signal, options.trust) : null;
    this.readyAt = clock.now();
    this.setUpMs = this.readyAt - startedAt;
    if (!secure) return tcp;
    const facts = tlsFacts(secure);
    onTls(facts);
    if (facts.problem === null) return secure;
    secure.destroy();
    throw new EgressError("certificate", `the certificate is not valid (${facts.problem})`);
  }

  async send(url: URL, request: OutgoingRequest): Promise<Dispatcher.ResponseData> {
    if (request.signal.aborted) throw timedOut();
    this.#signal = request.signal;
    try {
      const response = await this.#client.request({ ...request, path: url.pathname + url.search });
      // A body that fails while nobody reads it must not take the process down.
      response.body.on("error", () => {});
      return response;
    } catch (error) {
      this.close();
      throw request.signal.aborted ? timedOut() : toEgressError(error);
    }
  }

  close(): void {
    this.#signal = CLOSED;
    this.#client.destroy().catch(() => {});
  }
}
