// What the signed log costs as it grows: to append and sign, and to verify once more.
import { HOUR } from "@mcp-trust/core";
import { indexFiles, type LogState, verifyIndex } from "@mcp-trust/log/verify";
import { type Database, insertEvents, noteErasure, openDatabase } from "@mcp-trust/store";
import { signLog, startLog } from "@mcp-trust/store/log";
import { hasPostgres, startPostgres } from "@mcp-trust/testkit/services";
import { createApp, listen } from "@mcp-trust/web";
import { sql } from "drizzle-orm";
import { pino } from "pino";
import { atMost, median, scratchFolder } from "./lib/measure.ts";

const OPERATION = { intervalMs: 6 * HOUR, hostSpacingMs: 5000, concurrency: 10, sampleOnly: false };
const WEB = { egress: { onlyNet: [], userAgent: "bench" }, timeoutMs: 60_000 };
/** Two full tiles, since signing costs more the fuller the last one is. */
const APPENDS = 512;
const NEW_EVENTS = 100;

const postgres = hasPostgres ? await startPostgres() : null;

async function newIndex(isEmbedded: boolean): Promise<Database> {
  const databaseUrl = isEmbedded ? null : ((await postgres?.newDatabase()) ?? null);
  const db = await openDatabase({ databaseUrl, dataDir: scratchFolder() });
  await db.write((tx) => startLog(tx, { publicUrl: null, logKey: null }));
  return db;
}

function addEvents(db: Database, count: number): Promise<void> {
  const subject = { owner: "bench", host: "bench.test", url: "https://bench.test/mcp", names: [] };
  const draft = { kind: "tools", severity: "wording", sentence: "A tool changed", facts: {}, changes: [] };
  return db.write((tx) => insertEvents(tx, subject, Array(count).fill(draft)));
}

async function timed(work: () => Promise<void>): Promise<number> {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

async function appendCost(isEmbedded: boolean): Promise<void> {
  const logs = [];
  for (const size of [10_000, 1_000_000]) {
    const db = await newIndex(isEmbedded);
    await db.orm.execute(sql`
      insert into log_entries select n, int8send(n) || sha256(int8send(n)) from generate_series(0, ${size - 1}::bigint) n`);
    await signLog(db);
    logs.push({ db, append: [] as number[], sign: [] as number[] });
  }
  // In turns, so that other work on the machine slows both alike.
  for (let n = 0; n < APPENDS; n++) {
    for (const { db, append, sign } of logs) {
      append.push(await timed(() => addEvents(db, 1)));
      sign.push(await timed(() => signLog(db)));
    }
  }
  for (const step of ["append", "sign"] as const) {
    const [small = 0, large = 0] = logs.map((log) => median(log[step]));
    const label = `${isEmbedded ? "PGlite" : "Postgres"}, ${step}: ${large.toFixed(2)} ms at 1,000,000 entries`;
    atMost(`${label} against ${small.toFixed(2)} ms at 10,000`, large / small, 1.2);
  }
  for (const { db } of logs) await db.close();
}

async function verifyCounting(url: string, saved?: LogState) {
  const files = indexFiles(new URL(url), WEB);
  const cost = { requests: 0, bytes: 0 };
  const read: typeof files.read = async (path, tag) => {
    const file = await files.read(path, tag);
    cost.requests++;
    cost.bytes += file?.bytes?.length ?? 0;
    return file;
  };
  const outcome = await verifyIndex({ ...files, read }, saved).finally(files.close);
  if (outcome.status !== "verified") throw new Error(outcome.reason);
  const shown = `${outcome.events.proven} events checked, ${cost.requests} requests, ${Math.round(cost.bytes / 1000)} KB`;
  return { ...cost, shown, state: outcome.state };
}

/** The bytes that a run reads after some new events. */
async function repeatCost(events: number): Promise<number> {
  const [db, server] = [await newIndex(!postgres), await listen("127.0.0.1", 0, "--port")];
  const operation = async () => ({ ...OPERATION, publicUrl: null, contact: null });
  const preflightService = {} as Parameters<typeof createApp>[0]["preflightService"];
  server.serve(createApp({ db, operation, log: pino({ level: "error" }), preflightService }));
  for (let added = 0; added < events; added += NEW_EVENTS) await addEvents(db, NEW_EVENTS);
  await signLog(db);
  const first = await verifyCounting(server.url);
  const idle = await verifyCounting(server.url, first.state);
  await addEvents(db, NEW_EVENTS);
  await signLog(db);
  // The server would otherwise give its large pages as they were, for a minute.
  await db.write(noteErasure);
  const repeat = await verifyCounting(server.url, idle.state);
  console.log(
    `${events} events. First run: ${first.shown}. Nothing new: ${idle.shown}. Then: ${repeat.shown}.`,
  );
  server.close();
  await db.close();
  return repeat.bytes;
}

await appendCost(true);
if (postgres) await appendCost(false);
const [small, large] = [await repeatCost(2500), await repeatCost(25_500)];
atMost(
  `bytes that verify reads after ${NEW_EVENTS} new events, at ten times the history`,
  large / small,
  1.2,
);
await postgres?.close();
