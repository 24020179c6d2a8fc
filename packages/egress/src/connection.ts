import { type Agent, type ClientRequest, request as httpRequest, type IncomingMessage } from "node:http";
import type { Socket } from "node:net";
import type { SecureContext } from "node:tls";
import { hostOf, type TlsFacts } from "@mcp-trust/core";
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
  method: "GET" | "POST" | "DELETE" | "OPTIONS";
  headers?: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

interface ConnectionContext {
  options: EgressOptions;
  clock: FairClock;
  onTls(facts: TlsFacts): void;
}

const MAX_HEADER_BYTES = 64 * 1024;

/** Hands Node's client the one socket that passed the guard, and asks it to keep that open. */
class SoleSocket {
  readonly keepAlive = true;
  readonly #socket: Socket;

  constructor(socket: Socket) {
    this.#socket = socket;
  }

  addRequest(request: ClientRequest): void {
    request.onSocket(this.#socket);
  }
}

/** One kept-alive connection to one origin. Each time it is opened it passes the guard. */
export class Connection {
  /** TCP and TLS set-up. DNS is left out: a slow resolver is ours. */
  setUpMs = 0;
  readyAt = 0;
  tlsVersion: string | null = null;
  readonly #context: ConnectionContext;
  #socket: Socket | null = null;
  #isClosed = false;

  constructor(context: ConnectionContext) {
    this.#context = context;
  }

  async #open(url: URL, signal: AbortSignal): Promise<Socket> {
    const { options, clock, onTls } = this.#context;
    const isSecure = url.protocol === "https:";
    const addresses = await vet(url, options, signal);
    const startedAt = clock.now();
    const tcp = await dial(addresses, Number(url.port) || (isSecure ? 443 : 80), signal, options.openSocket);
    const secure = isSecure ? await startTls(tcp, hostOf(url), signal, options.trust) : null;
    this.readyAt = clock.now();
    this.setUpMs = this.readyAt - startedAt;
    if (!secure) return tcp;
    const facts = tlsFacts(secure);
    this.tlsVersion = facts.protocol;
    onTls(facts);
    if (facts.problem === null) return secure;
    secure.destroy();
    throw new EgressError("certificate", `the certificate is not valid (${facts.problem})`);
  }

  async send(url: URL, request: OutgoingRequest): Promise<IncomingMessage> {
    const { signal } = request;
    try {
      if (signal.aborted) throw timedOut();
      if (!this.#socket?.writable) this.#socket = await this.#open(url, signal);
      if (this.#isClosed || signal.aborted) throw timedOut();
      return await exchange(this.#socket, url, request, this.#context.clock);
    } catch (error) {
      this.close();
      throw signal.aborted ? timedOut() : toEgressError(error);
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#socket?.destroy();
  }
}

/** The caller's signal is the only timer, and it holds until the body has ended. */
function exchange(socket: Socket, url: URL, request: OutgoingRequest, clock: FairClock) {
  const { method, headers, body, signal } = request;
  return new Promise<IncomingMessage>((resolve, reject) => {
    const outgoing = httpRequest({
      agent: new SoleSocket(socket) as unknown as Agent,
      method,
      path: url.pathname + url.search,
      headers: { host: url.host, ...headers },
      maxHeaderSize: MAX_HEADER_BYTES,
    });
    const abort = (): void => void outgoing.destroy(timedOut());
    signal.addEventListener("abort", abort);
    outgoing.on("error", reject);
    outgoing.on("close", () => {
      signal.removeEventListener("abort", abort);
      reject(new EgressError("connection", "the connection was closed before the answer was whole"));
    });
    outgoing.on("response", (response) => {
      // A body that fails while nobody reads it must not take the process down.
      response.on("error", () => {});
      resolve(response);
    });
    outgoing.end(body, () => clock.awaitServer());
  });
}
