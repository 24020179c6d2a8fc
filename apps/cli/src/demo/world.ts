import { once } from "node:events";
import { createServer, type Server } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { createSecureContext, type SecureContext } from "node:tls";
import { getRequestListener } from "@hono/node-server";
import type { JsonObject } from "@mcp-trust/core";
import { Hono } from "hono";
import { cardRoutes } from "./cards.ts";
import { selfSigned } from "./certificate.ts";
import { demoServers } from "./servers.ts";

export const DOMAIN = "demo.localhost";

export interface DemoWorld {
  registryUrl: string;
  /** Trusts the demo's certificates, and no others. */
  trust: SecureContext;
  close(): void;
}

async function listenOnLoopback(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

async function closedPort(): Promise<number> {
  const server = createServer();
  return listenOnLoopback(server).finally(() => server.close());
}

function listing(label: string, title: string, host: string): JsonObject {
  const remotes = [{ type: "streamable-http", url: `https://${host}/mcp` }];
  const now = new Date().toISOString();
  const official = { status: "active", isLatest: true, publishedAt: now, updatedAt: now };
  return {
    server: {
      name: `localhost.demo/${label}`,
      title,
      description: "An invented server",
      version: "1.0.0",
      remotes,
    },
    _meta: { "io.modelcontextprotocol.registry/official": official },
  };
}

/** One app serves every host: https://tides.demo.localhost/mcp is routed as /tides/mcp. */
function labelAndPath(request: Request): string {
  const { hostname, pathname } = new URL(request.url);
  return `/${hostname.split(".")[0]}${pathname}`;
}

/** A small registry of invented servers, all on loopback. */
export async function startDemoWorld(): Promise<DemoWorld> {
  const servers = Object.entries(demoServers());
  const hosts = new Hono({ getPath: labelAndPath }).route("/", cardRoutes());
  for (const [label, [, handler]] of servers) hosts.all(`/${label}/mcp`, ({ req }) => handler(req.raw));

  const valid = await selfSigned("Demo certificate", `*.${DOMAIN}`, 80);
  const expired = await selfSigned("Expired demo certificate", `*.${DOMAIN}`, -2);
  const sound = createSecureServer(valid, getRequestListener(hosts.fetch));
  const lapsed = createSecureServer(expired, getRequestListener(hosts.fetch));
  const port = await listenOnLoopback(sound);
  const listings = [
    ...servers.map(([label, [title]]) => listing(label, title, `${label}.${DOMAIN}:${port}`)),
    listing("lapsed", "An expired certificate", `lapsed.${DOMAIN}:${await listenOnLoopback(lapsed)}`),
    listing("gone", "Switched off", `gone.${DOMAIN}:${await closedPort()}`),
    listing("tenants", "One address for each customer", `{tenant}.${DOMAIN}`),
  ];
  const api = new Hono().get("/v0.1/servers", () =>
    Response.json({ servers: listings, metadata: { count: listings.length } }),
  );
  const registry = createServer(getRequestListener(api.fetch));
  return {
    registryUrl: `http://127.0.0.1:${await listenOnLoopback(registry)}`,
    trust: createSecureContext({ ca: [valid.cert, expired.cert] }),
    close() {
      for (const server of [sound, lapsed, registry]) {
        server.close();
        server.closeAllConnections();
      }
    },
  };
}
