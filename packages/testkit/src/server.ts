import { once } from "node:events";
import { createServer, type IncomingHttpHeaders, type IncomingMessage, type ServerResponse } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { asObject, asString, type Json, type JsonObject, tryParseJson } from "@mcp-trust/core";
import type { Certificate } from "./authority.ts";

/** What a server saw of one request. */
export interface Seen {
  verb: string;
  url: URL;
  headers: IncomingHttpHeaders;
  body: string;
  rpc: JsonObject;
  /** The JSON-RPC method. */
  method: string | null;
  startedAt: number;
  endedAt: number | null;
}

export interface Call extends Seen {
  req: IncomingMessage;
  res: ServerResponse;
}

export type Handler = (call: Call) => unknown;

export interface LoopbackServer {
  port: number;
  log: Seen[];
  /** Any name under `.localhost` reaches it. */
  url(path?: string, host?: string): string;
  close(): void;
}

export interface ServeOptions {
  certificate?: Certificate;
  port?: number;
  /** Long runs would fill the memory with their log. */
  keepsLog?: boolean;
}

export async function serve(handler: Handler, options: ServeOptions = {}): Promise<LoopbackServer> {
  const { certificate, keepsLog = true } = options;
  const scheme = certificate ? "https" : "http";
  const log: Seen[] = [];
  const listener = async (req: IncomingMessage, res: ServerResponse): Promise<void> => {
    const startedAt = performance.now();
    const body = await text(req).catch(() => "");
    const rpc = asObject(tryParseJson(body));
    const url = new URL(`${scheme}://${req.headers.host}${req.url}`);
    const { method: verb = "", headers } = req;
    const seen: Seen = {
      verb,
      url,
      headers,
      body,
      rpc,
      method: asString(rpc.method),
      startedAt,
      endedAt: null,
    };
    if (keepsLog) log.push(seen);
    res.on("close", () => {
      seen.endedAt = performance.now();
    });
    await handler({ ...seen, req, res });
  };
  const server = certificate ? createSecureServer(certificate, listener) : createServer(listener);
  await once(server.listen(options.port ?? 0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return {
    port,
    log,
    url: (path = "/mcp", host = "a.test.localhost") => `${scheme}://${host}:${port}${path}`,
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}

/** A port that nothing listens on. */
export async function freePort(): Promise<number> {
  const server = await serve(() => {});
  server.close();
  return server.port;
}

export function send(
  { res }: Call,
  status: number,
  body: string | Buffer = "",
  headers: Record<string, string> = {},
): void {
  res.writeHead(status, headers).end(body);
}

export function sendJson(
  call: Call,
  status: number,
  value: Json,
  headers: Record<string, string> = {},
): void {
  send(call, status, JSON.stringify(value), { "content-type": "application/json", ...headers });
}
