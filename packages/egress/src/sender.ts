/// <reference path="./undici.d.ts" />
import type { ClientHttp2Session } from "node:http2";
import type { Socket } from "node:net";
import { Readable } from "node:stream";
import { codeOf, DAY } from "@mcp-trust/core";
import symbols from "undici/lib/core/symbols.js";
import Client from "undici/lib/dispatcher/client.js";
import type { FairClock } from "./clock.ts";
import { closedEarly, EgressError } from "./failure.ts";

export interface OutgoingRequest {
  method: "GET" | "POST" | "DELETE" | "OPTIONS";
  headers?: Record<string, string>;
  body?: string;
  /** The only timer. It holds until the body has ended. */
  signal: AbortSignal;
}

export interface RawResponse {
  status: number;
  headers: Record<string, string | string[] | undefined>;
  body: Readable;
  /** When the request left, by the visit's clock. */
  sentAt: number;
}

const MAX_HEADER_BYTES = 64 * 1024;
/** More than a probe reads: undici can lose the end of a body that it was told to pause. */
const MAX_UNREAD_BYTES = 9 * 1024 * 1024;
/** Every probe ends by hanging up, and a new error each time would cost it two stack traces. */
const HUNG_UP = closedEarly();
const INTERIM_RESPONSES = /^(?:HTTP\/1\.[01] 1\d\d.*\r\n(?:.+\r\n)*\r\n)*(?:HTTP\/1\.[01] 100)?/;

/** Some servers send `100 Continue` unasked. undici hangs up on that, but passes over a 102. */
function relabelContinue(this: Socket): void {
  const chunk: Buffer | null = this.read();
  if (chunk === null) return;
  const [interim = ""] = INTERIM_RESPONSES.exec(chunk.toString("latin1")) ?? [];
  chunk.write(interim.replace(/^(HTTP\/1\.[01]) 100/gm, "$1 102"), "latin1");
  this.unshift(chunk);
}

/**
 * Once it has seen a Content-Length, undici calls any parse error a mismatch. A status under 100
 * fails one of its assertions.
 */
function isParseError(error: Error): boolean {
  const codes = ["UND_ERR_RES_CONTENT_LENGTH_MISMATCH", "ERR_ASSERTION", "ERR_HTTP2_ERROR"];
  return error.name === "HTTPParserError" || codes.includes(codeOf(error));
}

/** Sends requests through undici, one at a time, on a socket that is open already. It never dials. */
export class Sender {
  readonly #socket: Socket;
  readonly #client: Client;
  #http2: ClientHttp2Session | undefined;
  #hasStarted = false;

  constructor(origin: string, socket: Socket) {
    this.#socket = socket;
    let isTaken = false;
    this.#client = new Client(origin, {
      // undici asks again when the socket has closed, and does not expect an answer in the same tick.
      connect: (_, done) =>
        queueMicrotask(() => {
          if (isTaken || socket.destroyed) return done(closedEarly(), null);
          isTaken = true;
          done(null, socket);
        }),
      maxHeaderSize: MAX_HEADER_BYTES,
      headersTimeout: 0,
      bodyTimeout: 0,
      pingInterval: 0,
      keepAliveTimeout: DAY,
      keepAliveTimeoutThreshold: 0,
    }).on("connect", () => {
      this.#hasStarted = true;
      // At a GOAWAY undici drops the answer that is still coming. Without its listeners, Node finishes it.
      this.#http2 = Reflect.get(socket, symbols.kHTTP2Session);
      this.#http2?.removeAllListeners("goaway").removeAllListeners("close");
    });
  }

  get isOpen(): boolean {
    return this.#socket.writable && !this.#http2?.closed;
  }

  send(url: URL, { signal, ...request }: OutgoingRequest, clock: FairClock): Promise<RawResponse> {
    const hangUp = (): void => this.close();
    signal.addEventListener("abort", hangUp);
    // With one server name throughout, undici keeps the connection when the Host header changes.
    const options = { ...request, path: url.pathname + url.search, servername: url.hostname };
    let sentAt = 0;
    let body: Readable | undefined;
    return new Promise((resolve, reject) => {
      this.#client.dispatch(options, {
        onRequestStart: () => {
          if (!this.#http2) this.#socket.prependListener("readable", relabelContinue);
          sentAt = clock.now();
          clock.awaitServer();
        },
        onResponseStart: (flow, status, headers) => {
          if (status < 200) return;
          this.#socket.off("readable", relabelContinue);
          body = new Readable({ highWaterMark: MAX_UNREAD_BYTES, read: () => flow.resume() });
          // A body that fails while nobody reads it must not take the process down.
          body.on("error", () => {});
          resolve({ status, headers, body, sentAt });
          // These end here whatever Content-Length says, which undici would hold against them.
          if (status === 204 || status === 304) {
            body.push(null);
            body = undefined;
          }
        },
        onResponseData: (flow, chunk) => {
          if (body?.push(chunk) === false) flow.pause();
        },
        onResponseEnd: () => {
          signal.removeEventListener("abort", hangUp);
          body?.push(null);
        },
        onResponseError: (_, error) => {
          signal.removeEventListener("abort", hangUp);
          body?.destroy(isParseError(error) ? closedEarly() : error);
          reject(this.#explain(error));
        },
      });
    });
  }

  #explain(error: Error): Error {
    // Its parser is WebAssembly, which a Node can lack, or lack the memory for.
    if (!this.#hasStarted && codeOf(error) === "" && !(error instanceof EgressError)) {
      return new EgressError("ours", `our HTTP client could not start (${error.message})`);
    }
    return isParseError(error) ? new EgressError("not_http", "the answer is not valid HTTP") : error;
  }

  close(): void {
    void this.#client.destroy(HUNG_UP);
    this.#socket.destroy();
  }
}
