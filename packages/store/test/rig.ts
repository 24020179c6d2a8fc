import { normaliseUrl } from "@mcp-trust/core";
import { concludeRound, keysOf } from "@mcp-trust/judge/record";
import { sql } from "drizzle-orm";
import { vi } from "vitest";
import { live } from "../../judge/test/rounds.ts";
import { claimHost, groupHosts, loadTexts, recordRound, saveListings } from "../src/index.ts";

export const EAGER = { intervalMs: 0, hostSpacingMs: 0, concurrency: 10, sampleOnly: false, asOf: null };
export const POLITE = { ...EAGER, intervalMs: 6 * 3_600_000 };

export function listing(name, urls, status = "active") {
  const remotes = urls.map((url) => ({ ...normaliseUrl(url), transport: "streamable_http" }));
  return {
    name,
    status,
    remotes,
    entry: { server: { name, remotes: urls.map((url) => ({ url })) }, official: {} },
  };
}

export const list = (db, ...listings) => saveListings(db, listings, () => true);
export const listHosts = (db, hosts) =>
  list(db, ...hosts.map((host, n) => listing(`x/${host}-${n}`, [`https://${host}/${n}`])));
export const claim = (db, host, pace = EAGER, leaseMs = 60_000) => claimHost(db, host, pace, leaseMs);
export const rows = async (db, text) => (await db.orm.execute(sql.raw(text))).rows;

export async function record(
  db,
  held,
  observation = live(),
  { card = { outcome: "unknown" }, pauseMs = null, at = new Date() } = {},
) {
  const seen = { ...observation, schemaVersion: 1, at: at.toISOString(), url: held.url };
  const knownCardDigest = held.card?.knownDigest ?? null;
  const conclude = async ({ record, waivers }) => {
    const earlierTexts = [
      ...(await loadTexts(db, [...(record ? keysOf(record) : []), knownCardDigest ?? ""])),
    ];
    const facts = { observation: seen, dialect: null, card, record, waivers, knownCardDigest, earlierTexts };
    return {
      ...concludeRound({ ...facts, isCardGone: held.card?.knownUrl === null }),
      pauseMs,
      startedAt: performance.now(),
    };
  };
  return (await recordRound(db, held, conclude)) !== null;
}

export const round = async (db, host, observation, more) =>
  record(db, await claim(db, host), observation, more);

export async function tableNames(db) {
  return (await rows(db, "select tablename from pg_tables where schemaname = 'public'")).map(
    ({ tablename }) => tablename,
  );
}

export async function emptyTables(db) {
  const tables = (await tableNames(db)).filter((name) => name !== "schema_version");
  await rows(db, `truncate ${tables.join()} restart identity`);
}

/** Moves every attempt into the past. */
export async function age(db, hours) {
  await rows(db, `update endpoints set attempted_at = attempted_at - interval '${hours}h'`);
  await rows(db, "update hosts set operator = null");
  await groupHosts(db, []);
}

export async function tablesNaming(db, text) {
  const found = [];
  for (const table of await tableNames(db)) {
    if ((await rows(db, `select from ${table} t where strpos(t::text, '${text}') > 0`)).length > 0)
      found.push(table);
  }
  return found;
}

/** How often `work` takes the write lock. */
export async function writesOf(db, work) {
  const write = vi.spyOn(db, "write");
  try {
    await work();
    return write.mock.calls.length;
  } finally {
    write.mockRestore();
  }
}
