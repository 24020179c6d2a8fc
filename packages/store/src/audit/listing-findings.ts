import { type Finding, LISTING_RULES, RULES_VERSION, withFindings } from "@mcp-trust/judge";
import { readRecord } from "@mcp-trust/judge/record";
import { sql } from "drizzle-orm";
import type { Database, Queries } from "../db/database.ts";
import type { StoredEntry } from "../db/schema.ts";
import { readState } from "../db/state.ts";
import { saveRecord } from "../rounds/save-record.ts";
import { NOW } from "../schedule/schedule.ts";
import { inPages, listingsOf } from "../site/reading.ts";

export interface ListedEndpoint {
  id: string;
  host: string;
  listings: { name: string; status: string; entry: StoredEntry }[];
}

/** A hash of all that listing findings are made from. Null when they were last made from just that. */
export async function unauditedFingerprint(db: Queries): Promise<string | null> {
  const { rows } = await db.orm.execute<{ hash: string }>(sql`
    select md5(concat(
      (select concat(count(*), ':', sum(hashtextextended(name || status || digest, 0))) from listings), ':',
      (select sum(hashtextextended(key || answer, 0)) from package_advisories))) as hash`);
  const fingerprint = `${RULES_VERSION}:${rows[0]?.hash}`;
  return (await readState(db, "listingAudit")) === fingerprint ? null : fingerprint;
}

/** Every endpoint with its listings, deleted ones too, a page at a time. */
export async function* endpointsWithListings(db: Queries): AsyncGenerator<ListedEndpoint[]> {
  type Row = { id: string; host: string };
  const read = async (after: string): Promise<Row[]> =>
    (await db.orm.execute<Row>(sql`select id, host from endpoints where id > ${after} order by id limit 500`))
      .rows;
  for await (const rows of inPages(read, (row) => row.id)) {
    const listings = await listingsOf(
      db,
      rows.map(({ id }) => id),
    );
    yield rows.map((row) => ({ ...row, listings: listings.get(row.id) ?? [] }));
  }
}

/** Writes only those that differ. An endpoint that was never attempted will get them with its first claim. */
export async function saveListingFindings(db: Database, found: Map<string, Finding[]>): Promise<void> {
  const texts = [...found.values()].map((findings) => JSON.stringify(findings));
  await db.write(({ orm }) =>
    orm.execute(sql`
      insert into listing_findings (endpoint_id, findings, settled)
      select id, given.findings, attempted_at = 'epoch' and checked_at is null
      from unnest(${sql.param([...found.keys()])}::text[], ${sql.param(texts)}::text[]) as given (id, findings)
      join endpoints using (id)
      where given.findings <> coalesce((select findings from listing_findings where endpoint_id = id), '[]')
      on conflict (endpoint_id) do update set findings = excluded.findings, settled = excluded.settled`),
  );
}

// A probe in flight would overwrite the verdict with what it read at its claim, so its host waits.
const UNSETTLED = sql`
  select f.endpoint_id as id, f.findings, (select record from records r where r.endpoint_id = f.endpoint_id)
  from listing_findings f join endpoints e on e.id = f.endpoint_id
  where not f.settled and not exists (select from slots where host = e.host and expires_at > ${sql.raw(NOW)})
  limit 100`;

async function settleSome(tx: Queries): Promise<number> {
  const { rows } = await tx.orm.execute<{ id: string; findings: string; record: string | null }>(UNSETTLED);
  for (const row of rows) {
    await tx.prepared("update listing_findings set settled = true where endpoint_id = $1", [row.id]);
    if (row.record === null) continue;
    const record = readRecord(row.record);
    record.verdict.findings = withFindings(record.verdict.findings, LISTING_RULES, JSON.parse(row.findings));
    await saveRecord(tx, row.id, record);
  }
  return rows.length;
}

/** Brings stored verdicts up to date without a round: a deleted listing's endpoint gets no more of those. */
export async function settleListingFindings(db: Database, signal: AbortSignal): Promise<void> {
  while (!signal.aborted && (await db.write(settleSome)) > 0);
}
