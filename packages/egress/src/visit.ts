import { DAY, hostOf, type Oddity, SECOND, type TlsFacts } from "@mcp-trust/core";
import { FairClock } from "./clock.ts";
import { Connection, type EgressOptions } from "./connection.ts";
import { type Credential, refuseExposure } from "./credential.ts";
import { EgressError } from "./failure.ts";
import { EgressResponse } from "./response.ts";
import type { OutgoingRequest } from "./sender.ts";

const MAX_REDIRECTS = 3;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
const MAX_COOKIES = 20;

export function parseRetryAfter(header: string | null): number | null {
  if (header === null) return null;
  const isSeconds = /^\s*\d+(?:\.\d+)?\s*$/.test(header);
  const ms = isSeconds ? Number(header) * SECOND : Date.parse(header) - Date.now();
  return Number.isNaN(ms) ? null : Math.min(Math.max(ms, 0), DAY);
}

/** The requests of one probe: its connections, cookies and redirects. Nothing outlives it. */
export class Visit {
  readonly clock = new FairClock();
  /** The first certificate seen, or a later one that was bad. */
  tls: TlsFacts | null = null;
  /** The longest `Retry-After` that came with a refusal. */
  retryAfterMs: number | null = null;
  /** A 429 or a `Retry-After` was seen. */
  wasAskedToWait = false;
  /** Requests so far, with redirects. */
  sent = 0;
  readonly oddities: Oddity[] = [];
  readonly #options: EgressOptions;
  readonly #connections = new Set<Connection>();
  readonly #idle = new Map<string, Connection>();
  readonly #protocols = new Map<string, string>();
  readonly #cookies = new Map<string, Map<string, string>>();
  readonly #credential: Credential | undefined;

  constructor(options: EgressOptions, credential?: Credential) {
    this.#options = options;
    this.#credential = credential;
  }

  note(id: Oddity["id"], detail: string): void {
    if (!this.oddities.some((oddity) => oddity.id === id)) this.oddities.push({ id, detail });
  }

  get hasConnected(): boolean {
    return [...this.#connections].some((connection) => connection.hasConnected);
  }

  get cookieValues(): string[] {
    return [...this.#cookies.values()].flatMap((jar) => [...jar.values()]);
  }

  /** Follows redirects within the origin, repeating the method and body. Like a browser, not for OPTIONS. */
  request(target: URL, request: OutgoingRequest): Promise<EgressResponse> {
    return this.#follow(target, request);
  }

  /** A request of the MCP conversation. No other carries the credential. */
  mcpRequest(target: URL, request: OutgoingRequest): Promise<EgressResponse> {
    return this.#follow(target, request, this.#credential);
  }

  async #follow(target: URL, request: OutgoingRequest, credential?: Credential): Promise<EgressResponse> {
    let url = target;
    for (let followed = 0; ; followed++) {
      if (await this.#options.isUrlOptedOut?.(url))
        throw new EgressError("barred", "the URL is not to be contacted");
      this.sent++;
      const response = await this.#send(
        url,
        request,
        credential?.origin === url.origin ? credential : undefined,
      );
      const location = response.header("location");
      const isFinal = response.header("www-authenticate") !== null || request.method === "OPTIONS";
      if (!REDIRECTS.has(response.status) || location === null || isFinal) return response;
      await response.close();
      if (followed === MAX_REDIRECTS) throw new EgressError("cap", `more than ${MAX_REDIRECTS} redirects`);
      url = this.#redirectTarget(url, location);
    }
  }

  #redirectTarget(from: URL, location: string): URL {
    if (!URL.canParse(location, from.href)) throw new EgressError("not_http", "a redirect names no URL");
    const to = new URL(location, from);
    const sameHost = hostOf(to) === hostOf(from);
    if (sameHost && from.protocol === "https:" && to.protocol === "http:") {
      this.note("redirect_downgrade", "A redirect pointed from https to http; we stayed on https.");
      return new URL(from.origin + to.pathname + to.search);
    }
    const isUpgrade = sameHost && from.protocol === "http:" && to.protocol === "https:";
    if (to.origin !== from.origin && !isUpgrade) {
      throw new EgressError("redirect", `it redirects to another origin, ${to.origin}`);
    }
    this.note("redirected", isUpgrade ? "It redirects to https." : "It redirects to another path.");
    return to;
  }

  async #send(url: URL, request: OutgoingRequest, credential?: Credential): Promise<EgressResponse> {
    if (credential) refuseExposure(url, this.#options.proxy);
    const kept = this.#idle.get(url.origin);
    this.#idle.delete(url.origin);
    const connection = kept ?? this.#connect();
    // A cookie that a credential earned is as good as the credential, so it has a jar of its own.
    const jarName = credential ? "signed in" : url.origin;
    const headers = {
      "user-agent": this.#options.userAgent,
      "accept-encoding": "identity",
    };
    Object.assign(headers, credential?.headers, this.#cookieHeader(jarName, credential), request.headers);
    const raw = await connection.send(url, { ...request, headers }).catch((error: unknown) => {
      // A server may close a kept connection just as we reuse it, which is no fault.
      if (kept && error instanceof EgressError && error.kind === "connection") return null;
      throw error;
    });
    if (raw === null) return this.#send(url, request, credential);

    const startedAt = raw.sentAt - connection.setUpMs;
    const response = new EgressResponse(raw, {
      url,
      tlsVersion: connection.tlsVersion,
      signal: request.signal,
      elapsedMs: () => Math.max(0, this.clock.now() - startedAt),
      release: (reusable) => {
        if (reusable && !this.#idle.has(url.origin)) this.#idle.set(url.origin, connection);
        else connection.close();
      },
    });
    this.#remember(response, jarName);
    return response;
  }

  #cookieHeader(jarName: string, credential?: Credential): { cookie: string } | null {
    const jar = this.#cookies.get(jarName);
    if (!jar?.size) return null;
    const earned = [...jar].map((pair) => pair.join("="));
    return { cookie: [credential?.headers.cookie ?? [], earned].flat().join("; ") };
  }

  #connect(): Connection {
    const onTls = (facts: TlsFacts): void => {
      if (this.tls === null || facts.problem !== null) this.tls = facts;
    };
    const connection = new Connection({
      options: this.#options,
      clock: this.clock,
      protocols: this.#protocols,
      onTls,
    });
    this.#connections.add(connection);
    return connection;
  }

  #remember(response: EgressResponse, jarName: string): void {
    const jar = this.#cookies.get(jarName) ?? new Map<string, string>();
    this.#cookies.set(jarName, jar);
    for (const line of response.headers("set-cookie")) {
      const [, name, value] = /^([!-:<>-~]{1,200})=([ -:<-~]{0,4000})(?:;|$)/.exec(line) ?? [];
      if (name && value !== undefined && (jar.size < MAX_COOKIES || jar.has(name))) jar.set(name, value);
    }
    const waitMs = response.status >= 400 ? parseRetryAfter(response.header("retry-after")) : null;
    if (response.status === 429 || waitMs !== null) this.wasAskedToWait = true;
    if (waitMs !== null) this.retryAfterMs = Math.max(waitMs, this.retryAfterMs ?? 0);
  }

  close(): void {
    this.clock.stop();
    for (const connection of this.#connections) connection.close();
  }
}
