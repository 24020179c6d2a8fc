import { type Finding, LISTING_RULES, withFindings } from "@mcp-trust/judge";
import { readRecord } from "@mcp-trust/judge/record";
import { sql } from "drizzle-orm";
import type { Database, Queries } from "../db/database.ts";
import { saveRecord } from "../rounds/save-record.ts";
import { NOW } from "../schedule/schedule.ts";
import { type DueAudit, endAudits } from "./audits-due.ts";

/** Writes only those that differ. An endpoint that was never attempted will get them with its first claim. */
export async function saveListingFindings(
  db: Database,
  audited: (DueAudit & { findings: Finding[] })[],
): Promise<void> {
  if (audited.length === 0) return;
  const ids = sql.param(audited.map(({ id }) => id));
  const texts = sql.param(audited.map(({ findings }) => JSON.stringify(findings)));
  await db.write(async (tx) => {
    await tx.orm.execute(sql`
      insert into listing_findings (endpoint_id, findings, settled)
      select id, given.findings, attempted_at = 'epoch' and checked_at is null
      from unnest(${ids}::text[], ${texts}::text[]) as given (id, findings)
      join endpoints using (id)
      where given.findings <> coalesce((select findings from listing_findings where endpoint_id = id), '[]')
      on conflict (endpoint_id) do update set findings = excluded.findings, settled = excluded.settled`);
    await endAudits(tx, audited);
  });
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
  // This runs every few seconds, and mostly finds no reason to take the write lock.
  if ((await db.prepared("select from listing_findings where not settled limit 1")).length === 0) return;
  while (!signal.aborted && (await db.write(settleSome)) > 0);
}
