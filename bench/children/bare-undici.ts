import { readFileSync } from "node:fs";
import { createSecureContext } from "node:tls";
import pLimit from "p-limit";
import { Client } from "undici";

// The requests of a quiet round and nothing else: the floor that the crawler is measured against.
const urls: string[] = JSON.parse(readFileSync(process.argv[2] ?? "", "utf8"));
const secureContext = createSecureContext();
const lookup = (_host: string, _options: unknown, done: (error: null, found: object[]) => void): void =>
  done(null, [{ address: "127.0.0.1", family: 4 }]);
const headers = { accept: "application/json, text/event-stream", "content-type": "application/json" };
const hosts = new Set<string>();

async function probe(target: string): Promise<void> {
  const { origin, pathname, hostname } = new URL(target);
  const client = new Client(origin, { connect: { secureContext, lookup, maxCachedSessions: 0 } as object });
  const send = async (method: string, path: string, message?: object): Promise<void> => {
    const body = message && JSON.stringify({ jsonrpc: "2.0", ...message });
    const text = await (await client.request({ method, path, headers, body })).body.text();
    if (text.startsWith("{")) JSON.parse(text);
  };
  await send("POST", pathname, { id: 1, method: "initialize", params: { protocolVersion: "2025-11-25" } });
  await send("POST", pathname, { method: "notifications/initialized", params: {} });
  await send("POST", pathname, { id: 2, method: "tools/list", params: {} });
  await send("DELETE", pathname);
  await send("GET", `${pathname}/server-card`);
  if (hosts.size < hosts.add(hostname).size) {
    for (const name of ["agent-card", "agent"]) await send("GET", `/.well-known/${name}.json`);
  }
  await client.destroy();
}

await pLimit(10).map(urls, probe);
