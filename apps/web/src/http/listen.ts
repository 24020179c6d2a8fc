import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener } from "@hono/node-server";
import { codeOf, MINUTE, messageOf, UserError } from "@mcp-trust/core";
import type { Hono } from "hono";

export interface Listener {
  url: string;
  /** Until this is called it answers 503. The port is taken first, so that a busy one fails at once. */
  serve(app: Hono): void;
  close(): void;
}

export async function listen(
  bind: string,
  port: number,
  flag: string,
  stalledAfterMs = MINUTE,
): Promise<Listener> {
  let app: Hono | null = null;
  const starting = (): Response =>
    new Response("Starting.\n", { status: 503, headers: { "retry-after": "2" } });
  const server = createServer(getRequestListener((request, env) => app?.fetch(request, env) ?? starting()));
  server.on("request", (_request, response) =>
    response.setTimeout(stalledAfterMs, () => {
      // With nothing waiting to be sent, it is we who are slow and not the reader.
      if (response.writableLength > 0) response.destroy();
    }),
  );
  try {
    await once(server.listen(port, bind), "listening");
  } catch (error) {
    if (codeOf(error) === "EADDRINUSE")
      throw new UserError(`port ${port} is in use: choose another with ${flag}`);
    throw new UserError(`cannot listen on ${bind} port ${port}: ${messageOf(error)}`);
  }
  const { address, port: taken } = server.address() as AddressInfo;
  const host = /^(?:0\.0\.0\.0|::)$/.test(address)
    ? "localhost"
    : address.includes(":")
      ? `[${address}]`
      : address;
  return {
    url: `http://${host}:${taken}`,
    serve(ready) {
      app = ready;
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
