// The data set of 100,000 endpoints with ten tools each, on Postgres: made by a server, and downloaded.
import { createHash } from "node:crypto";
import { SECOND } from "@mcp-trust/core";
import { query, startPostgres } from "@mcp-trust/testkit/services";
import { atMost, COMMAND, used } from "./lib/measure.ts";
import { seed } from "./lib/site-seed.ts";
import { launch } from "./lib/site-server.ts";
import { startWorld } from "./lib/world.ts";

const ENDPOINTS = 100_000;
const CRAWLED = 4;
const TOOLS_EACH = 10;
const READERS = 4;

interface Entry {
  name: string;
  rows: number;
  bytes: number;
  sha256: string;
}

/** The copies show the list of the endpoint that they were copied from. */
const SHARE_TOOLS = `
  insert into text_uses (owner, key, bytes, used_at)
    select e.id, key, bytes, used_at from endpoints e
      join endpoints model on model.probeable and model.tools_hash = e.tools_hash
      join text_uses on owner = model.id and starts_with(key, 'list:')
    where not e.probeable;
  analyze text_uses`;

async function filesOf(site: string): Promise<Entry[]> {
  const answer = await fetch(`${site}data/manifest.json`);
  const { files, error = "" } = (await answer.json()) as { files?: Entry[]; error?: string };
  if (!files && !error.includes("being made")) throw new Error(error);
  return files ?? filesOf(site);
}

async function download(site: string, { name, sha256 }: Entry): Promise<void> {
  const hash = createHash("sha256");
  for await (const chunk of (await fetch(`${site}data/${name}`)).body ?? []) hash.update(chunk);
  if (hash.digest("hex") !== sha256) throw new Error(`${name} differs from its manifest`);
}

async function measure(env: Record<string, string>): Promise<void> {
  const { site, stop } = await launch("serve", env);
  const startedAt = performance.now();
  const files = await filesOf(site);
  const seconds = (performance.now() - startedAt) / SECOND;
  await Promise.all(files.flatMap((file) => Array.from({ length: READERS }, () => download(site, file))));
  const { peakMb, cpuMs } = await stop();
  for (const { name, rows, bytes } of files)
    console.log(`     ${name}: ${rows} rows, ${(bytes / 1e6).toFixed(1)} MB`);
  if (files.find(({ name }) => name === "tools.jsonl.gz")?.rows !== ENDPOINTS * TOOLS_EACH)
    throw new Error("the snapshot lacks tools");
  console.log(
    `     made in ${seconds.toFixed(0)} s; the server used ${(cpuMs / SECOND).toFixed(0)} s of CPU`,
  );
  atMost(`snapshot of ${ENDPOINTS} endpoints and ${READERS} downloads of each file, peak MB`, peakMb, 400);
}

const postgres = await startPostgres();
const world = await startWorld({ endpoints: CRAWLED, toolsEach: TOOLS_EACH });
try {
  const env = { ...world.env, DATABASE_URL: await postgres.newDatabase() };
  await used([COMMAND, "crawl"], env);
  await seed(env.DATABASE_URL, ENDPOINTS - CRAWLED);
  await query(env.DATABASE_URL, SHARE_TOOLS);
  await measure(env);
} finally {
  world.close();
  await postgres.close();
}
