// The web server's memory, on Postgres, while 40 clients ask for a large index.json and never read it.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { get } from "node:http";
import { pause, SECOND } from "@mcp-trust/core";
import { freePort } from "@mcp-trust/testkit/server";
import { query, startPostgres } from "@mcp-trust/testkit/services";
import { atMost, COMMAND, start } from "./lib/measure.ts";

const postgres = await startPostgres();
const [url, port] = [await postgres.newDatabase(), await freePort()];
const web = start([COMMAND, "serve"], {
  DATABASE_URL: url,
  MCP_TRUST_PORT: String(port),
  MCP_TRUST_REGISTRY: "",
  MCP_TRUST_ONLY_NET: "127.0.0.1/32",
});
while (!(await fetch(`http://127.0.0.1:${port}/readyz`).catch(() => null))?.ok) await pause(200);
// Long URLs reach the size of a full index with fewer rows.
await query(
  url,
  `insert into hosts (name) values ('a.localhost');
   insert into endpoints (id, url, host)
     select left(md5(n::text), 20), 'https://a.localhost/' || repeat('x', 1550) || n, 'a.localhost'
     from generate_series(1, 20000) n`,
);

const feed = `http://127.0.0.1:${port}/trust/api/index.json`;
const memory = (): number => Number(execFileSync("ps", ["-o", "rss=", "-p", String(web.process.pid)])) / 1e3;
const whole = await fetch(feed, { headers: { "accept-encoding": "identity" } });
const megabytes = (await whole.arrayBuffer()).byteLength / 1e6;
const before = memory();
const readers = await Promise.all(
  Array.from({ length: 40 }, (_, n) => once(get(`${feed}?x=${n}`), "response")),
);
await pause(5 * SECOND);
const during = memory();
for (const [response] of readers) response.destroy();
web.process.kill();
await web.usage;
await postgres.close();

console.log(`index.json is ${Math.round(megabytes)} MB.`);
console.log(`Memory: ${Math.round(before)} MB after one reader, ${Math.round(during)} MB with 40 stalled.`);
atMost("Memory with 40 stalled readers against one that read", during / before, 1.25);
