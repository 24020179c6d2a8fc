import { type Address, asArray, type JsonObject, type Transport } from "@mcp-trust/core";
import { endpointIdOf, sha256 } from "@mcp-trust/drift";
import { inArray, sql } from "drizzle-orm";
import { requestAudits } from "../audit/audits-due.ts";
import type { Database, Queries } from "../db/database.ts";
import { listedUrls, listings, optOuts } from "../db/schema.ts";
import { optedOutAmong } from "../optout/suspensions.ts";
import { refreshHosts } from "../schedule/operators.ts";
import { indexListings } from "../site/search-entries.ts";
import { announceReturns, announceStatuses, type Link, noteMoves } from "./listing-events.ts";

export interface IncomingListing {
  name: string;
  status: "active" | "deprecated" | "deleted";
  isBareUrl?: boolean;
  remotes: (Address & { transport: Transport })[];
  entry: { server: JsonObject; official: JsonObject };
}

/** Whether `match` takes a remote, by its listing's name or by its host. */
export type InScope = (name: string, host: string) => boolean;

const BATCH = 500;

/** Works out, from the listings that name them, whether these endpoints are in the index. */
async function refreshEndpoints(tx: Queries, links: Link[]): Promise<void> {
  const ids = links.map((link) => link.endpointId);
  if (ids.length === 0) return;
  const { rows } = await tx.orm.execute<{ id: string; url: string; host: string }>(sql`
    update endpoints e set
      names = case when l.listings > 0 then l.names else e.names end,
      listed_transport = coalesce(l.transport, e.listed_transport),
      left_at = case when l.listings = 0 then coalesce(e.left_at, now()) end,
      probeable = l.listings > 0 and e.problem is null,
      sampled = e.sampled and l.listings > 0,
      changed_at = statement_timestamp()
    from unnest(${sql.param([...new Set(ids)])}::text[]) as touched (id), lateral (
      select count(*) as listings, min(u.transport) as transport,
        coalesce(array_agg(u.name order by u.name collate "C") filter (where not is_bare_url), '{}') as names
      from listed_urls u join listings using (name) where u.endpoint_id = touched.id and status <> 'deleted'
    ) l
    where e.id = touched.id returning e.id, e.url, e.host`);
  await indexListings(tx, rows);
  await requestAudits(tx, sql`select unnest(${column(rows, ({ id }) => id)}::text[])`);
  await refreshHosts(tx, [...new Set(rows.map(({ host }) => host))]);
}

async function unlink({ orm }: Queries, names: string[]): Promise<Link[]> {
  if (names.length === 0) return [];
  const links = await orm.delete(listedUrls).where(inArray(listedUrls.name, names)).returning();
  await orm.delete(listings).where(inArray(listings.name, names));
  return links;
}

type Prepared = ReturnType<typeof prepare>;

function prepare(listing: IncomingListing, takes: (host: string, id: string) => boolean) {
  const all = listing.remotes.map((remote) => ({ ...remote, id: endpointIdOf(remote.normalised) }));
  const remotes = all.filter(({ host, id }) => takes(host, id));
  const written = asArray(listing.entry.server.remotes).filter((_, at) =>
    takes(all[at]?.host ?? "", all[at]?.id ?? ""),
  );
  const entry = JSON.stringify({
    server: { ...listing.entry.server, remotes: written },
    official: listing.entry.official,
    endpointIds: remotes.map(({ id }) => id),
  });
  const { name, status, isBareUrl = false } = listing;
  return { name, status, isBareUrl, remotes, entry, digest: sha256(status + entry).slice(0, 32) };
}

function column<Row>(rows: Row[], pick: (row: Row) => unknown) {
  return sql.param(rows.map(pick));
}

async function insertListings({ orm }: Queries, rows: Prepared[]): Promise<Link[]> {
  if (rows.length === 0) return [];
  const links = rows.flatMap(({ name, remotes }) => remotes.map((remote) => ({ ...remote, name })));
  await orm.execute(sql`
    insert into listings (name, status, is_bare_url, digest, entry) select * from unnest(
      ${column(rows, (r) => r.name)}::text[], ${column(rows, (r) => r.status)}::text[],
      ${column(rows, (r) => r.isBareUrl)}::bool[], ${column(rows, (r) => r.digest)}::text[],
      ${column(rows, (r) => r.entry)}::text[])`);
  await orm.execute(sql`
    insert into hosts (name) select unnest(${column(links, (l) => l.host)}::text[]) on conflict do nothing`);
  await orm.execute(sql`
    insert into endpoints (id, url, host, problem, state)
    select *, case when problem is null then 'pending' else 'not_probed' end from unnest(
      ${column(links, (l) => l.id)}::text[], ${column(links, (l) => l.shown)}::text[],
      ${column(links, (l) => l.host)}::text[], ${column(links, (l) => l.problem)}::text[]
    ) as given (id, url, host, problem) on conflict do nothing`);
  await orm.execute(sql`
    insert into listed_urls (name, endpoint_id, transport) select * from unnest(
      ${column(links, (l) => l.name)}::text[], ${column(links, (l) => l.id)}::text[],
      ${column(links, (l) => l.transport)}::text[]) on conflict do nothing`);
  return links.map(({ name, id, transport }) => ({ name, endpointId: id, transport }));
}

/** Those that differ from what is stored, and the stored status of each name that is known. */
async function compare(
  db: Queries,
  incoming: IncomingListing[],
  inScope: InScope,
): Promise<{ changed: Prepared[]; known: Map<string, { status: string }> }> {
  const { orm } = db;
  const hosts = incoming.flatMap(({ remotes }) => remotes.map(({ host }) => host));
  const leftOut = await orm
    .select()
    .from(optOuts)
    .where(sql`host = any(${sql.param(hosts)})`);
  const optedOut = new Set(leftOut.map(({ host }) => host));
  const ids = incoming.flatMap(({ remotes }) => remotes.map(({ normalised }) => endpointIdOf(normalised)));
  const urlsOut = await optedOutAmong(db, ids);
  const stored = await orm
    .select({ name: listings.name, digest: listings.digest, status: listings.status })
    .from(listings)
    .where(sql`name = any(${column(incoming, ({ name }) => name)})`);
  const known = new Map(stored.map((row) => [row.name, row]));
  const changed = incoming
    .map((listing) =>
      prepare(listing, (host, id) => !optedOut.has(host) && !urlsOut.has(id) && inScope(listing.name, host)),
    )
    .filter(({ name, digest, status, remotes }) => {
      const was = known.get(name);
      if (status === "deleted") return was !== undefined && was.status !== "deleted";
      return was ? was.digest !== digest : remotes.length > 0;
    });
  return { changed, known };
}

/** Stores the current version of each name, and says how many had changed. */
export async function saveListings(
  db: Database,
  incoming: IncomingListing[],
  inScope: InScope,
): Promise<number> {
  // Most pages of a whole walk hold nothing new, and need no lock to tell.
  const differing = new Set((await compare(db, incoming, inScope)).changed.map(({ name }) => name));
  if (differing.size === 0) return 0;
  const candidates = incoming.filter(({ name }) => differing.has(name));
  return db.write(async (tx) => {
    const { orm } = tx;
    const { changed, known } = await compare(tx, candidates, inScope);
    if (changed.length === 0) return 0;
    const statusOf = changed.filter(({ name, status }) => (known.get(name)?.status ?? status) !== status);
    await announceStatuses(tx, new Map(statusOf.map(({ name, status }) => [name, status])));

    // A deleted listing keeps its links, so that a report can say which listing it was.
    const deleted = changed.filter(({ status }) => status === "deleted").map(({ name }) => name);
    const standing = changed.filter(({ status }) => status !== "deleted");
    await orm
      .update(listings)
      .set({ status: "deleted", digest: "", importedAt: sql`now()` })
      .where(inArray(listings.name, deleted));
    const ofDeleted = await orm.select().from(listedUrls).where(inArray(listedUrls.name, deleted));
    const before = await unlink(
      tx,
      standing.map(({ name }) => name).filter((name) => known.has(name)),
    );
    const after = await insertListings(
      tx,
      standing.filter(({ remotes }) => remotes.length > 0),
    );
    const added = standing.map(({ name }) => name).filter((name) => !known.has(name));
    const beforeRemoval = await announceReturns(tx, added);
    await noteMoves(tx, [...before, ...beforeRemoval], after);
    await refreshEndpoints(tx, [...ofDeleted, ...before, ...after]);
    return changed.length;
  });
}

/** Their endpoints leave the index, unless another name lists them. Reports and events stay. */
export async function removeListings(
  db: Database,
  names: string[],
  why: "erased" | "out_of_scope",
): Promise<void> {
  for (let at = 0; at < names.length; at += BATCH) {
    const batch = names.slice(at, at + BATCH);
    await db.write(async (tx) => {
      if (why === "erased") await announceStatuses(tx, new Map(batch.map((name) => [name, "deleted"])));
      await refreshEndpoints(tx, await unlink(tx, batch));
    });
  }
}
