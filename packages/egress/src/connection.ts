import type { Socket } from "node:net";
import type { SecureContext } from "node:tls";
import { hostOf, type TlsFacts } from "@mcp-trust/core";
import type { FairClock } from "./clock.ts";
import { dial, type OpenSocket } from "./dial.ts";
import { EgressError, NO_COMMON_PROTOCOL, timedOut, toEgressError } from "./failure.ts";
import { type GuardPolicy, vet } from "./guard.ts";
import { type ProxySettings, portOf, proxyFor, tunnel } from "./proxy.ts";
import { type OutgoingRequest, type RawResponse, Sender } from "./sender.ts";
import { certificateError, startTls, tlsFacts } from "./tls.ts";

export interface EgressOptions extends GuardPolicy {
  userAgent: string;
  /** Replaces the system's certificate authorities. */
  trust?: SecureContext;
  openSocket?: OpenSocket;
  proxy?: ProxySettings;
}

interface ConnectionContext {
  options: EgressOptions;
  clock: FairClock;
  /** The protocol in which each origin has answered. */
  protocols: Map<string, string>;
  onTls(facts: TlsFacts): void;
}

/** One kept-alive connection to one origin. Each time it is opened it passes the guard. */
export class Connection {
  /** TCP and TLS set-up. DNS and a proxy's tunnel are left out: when they are slow, that is ours. */
  setUpMs = 0;
  hasConnected = false;
  tlsVersion: string | null = null;
  readonly #context: ConnectionContext;
  #sender: Sender | null = null;
  /** What the TLS handshake settled on: false when the server chose nothing, null without TLS. */
  #agreed: string | false | null = null;
  #isClosed = false;

  constructor(context: ConnectionContext) {
    this.#context = context;
  }

  async #dial(url: URL, signal: AbortSignal, offer: string): Promise<Socket> {
    const { options, clock, onTls } = this.#context;
    const isSecure = url.protocol === "https:";
    const proxy = proxyFor(url, options.proxy);
    const route = await (proxy ? tunnel(url, proxy, options, signal) : vet(url, options, signal));
    const startedAt = clock.now();
    const tcp = Array.isArray(route) ? await dial(route, portOf(url), signal, options.openSocket) : route;
    const secure = isSecure ? await startTls(tcp, hostOf(url), offer, signal, options.trust) : null;
    this.hasConnected = true;
    this.setUpMs = clock.now() - startedAt;
    if (!secure) return tcp;
    const facts = tlsFacts(secure);
    this.tlsVersion = facts.protocol;
    this.#agreed = secure.alpnProtocol;
    onTls(facts);
    if (facts.problem === null && (offer !== "h2" || this.#agreed === "h2")) return secure;
    secure.destroy();
    if (facts.problem === null) throw new EgressError("connection", NO_COMMON_PROTOCOL);
    throw certificateError(facts.problem);
  }

  async #exchange(url: URL, request: OutgoingRequest, offer: string): Promise<RawResponse> {
    if (request.signal.aborted || this.#isClosed) throw timedOut();
    if (!this.#sender?.isOpen)
      this.#sender = new Sender(url.origin, await this.#dial(url, request.signal, offer));
    if (request.signal.aborted || this.#isClosed) throw timedOut();
    return this.#sender.send(url, request, this.#context.clock);
  }

  /**
   * Offers HTTP/1.1 alone, since a server that has both would pick HTTP/2, which costs more. One
   * without HTTP/1.1 says so in the handshake, or agrees to nothing and then fails the request.
   */
  async #firstExchange(url: URL, request: OutgoingRequest): Promise<RawResponse> {
    try {
      return await this.#exchange(url, request, "http/1.1");
    } catch (error) {
      const { kind, message } = toEgressError(error);
      const failedUnagreed = this.#agreed === false && (kind === "connection" || kind === "not_http");
      if (message !== NO_COMMON_PROTOCOL && !failedUnagreed) throw error;
      this.#sender?.close();
      return this.#exchange(url, request, "h2").catch((second: unknown) => {
        throw this.#agreed === "h2" || toEgressError(second).kind === "ours" ? second : error;
      });
    }
  }

  async send(url: URL, request: OutgoingRequest): Promise<RawResponse> {
    const known = this.#context.protocols.get(url.origin);
    try {
      const response = await (known
        ? this.#exchange(url, request, known)
        : this.#firstExchange(url, request));
      this.#context.protocols.set(url.origin, this.#agreed || "http/1.1");
      return response;
    } catch (error) {
      this.close();
      throw request.signal.aborted ? timedOut() : toEgressError(error);
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#sender?.close();
  }
}
