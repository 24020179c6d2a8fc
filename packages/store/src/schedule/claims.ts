import { randomUUID } from "node:crypto";
import type { Transport } from "@mcp-trust/core";
import { PROBES_PER_OPERATOR } from "@mcp-trust/core/operator";
import type { Finding, Waiver } from "@mcp-trust/judge";
import { type EndpointRecord, readRecord } from "@mcp-trust/judge/record";
import { type SQL, sql } from "drizzle-orm";
import type { Database, Queries } from "../db/database.ts";
import { HAS_CHANGED_LATELY } from "../db/schema.ts";
import { agentOwner } from "../events/events.ts";
import { crawlerProbesOf, preflightProbesOf } from "../preflight/counts.ts";
import { ALL_WAIVERS } from "../rounds/waivers.ts";
import { HOST_SUMMARY, OPERATOR_SUMMARY, SUMMARY_COLUMNS } from "./operators.ts";
import {
  BACK_OFF_SHIFT,
  BACKED_OFF_DUE_BEFORE,
  CHANGED_LATE_BEFORE,
  DUE_BEFORE,
  hasDueWork,
  IS_DUE,
  NOW,
  type Pace,
  paceValues,
  READY_AT,
  weighted,
} from "./schedule.ts";

/** The right to probe one endpoint, alone on its host, until the lease ends. */
export interface Claim {
  token: string;
  endpointId: string;
  url: string;
  host: string;
  listedTransport: Transport;
  record: EndpointRecord | null;
  waivers: Waiver[];
  listingFindings: Finding[];
  /** Whether the host has other endpoints, and whether any URL on it has opted out. */
  isShared: boolean;
  hasOptedOutUrls: boolean;
  /** Set when the host's agent card is due too. A card that was removed has a digest and no URL. */
  card: { origin: string; knownUrl: string | null; knownDigest: string | null } | null;
}

/** The operator's new and known endpoints take turns, as in choose.ts. */
function nextEndpoint(sampleOnly: boolean): string {
  if (sampleOnly) return `select e.id from endpoints e where e.sampled and e.host = $4 and ${IS_DUE} limit 1`;
  const oldest = (since: string, condition: string): string =>
    `(select e.id, ${since} as since from endpoints e
      where e.host = $4 and e.probeable and ${condition} order by e.attempted_at limit 1)`;
  return `select id from (
    ${oldest("e.attempted_at", "not e.backed_off and e.attempted_at = 'epoch'")} union all
    ${oldest("e.attempted_at", `not e.backed_off and e.attempted_at > 'epoch' and e.attempted_at <= ${DUE_BEFORE}`)} union all
    ${oldest(weighted("e.attempted_at"), `not e.backed_off and ${HAS_CHANGED_LATELY} and e.attempted_at > 'epoch' and e.attempted_at <= ${CHANGED_LATE_BEFORE}`)} union all
    ${oldest(`e.attempted_at + ${BACK_OFF_SHIFT}`, `e.backed_off and e.attempted_at <= ${BACKED_OFF_DUE_BEFORE}`)}
  ) firsts order by (since = 'epoch') = (select last_was_new from permitted), since limit 1`;
}

function claimStatement(sampleOnly: boolean): string {
  return `
    with live as (select slot, host from slots where expires_at > ${NOW}),
    permitted as (
      select o.name as operator, o.last_was_new, h.card_checked_at <= ${DUE_BEFORE} as card_is_due
      from hosts h join operators o on o.name = h.operator
      where h.name = $4 and greatest(${READY_AT}, o.paused_until) <= ${NOW}
        and ${crawlerProbesOf("o.name")} + ${preflightProbesOf("o.name")} < ${PROBES_PER_OPERATOR}
    ),
    claimed as (
      update endpoints set attempted_at = ${NOW}, waited_as_changed = (${HAS_CHANGED_LATELY}) is true,
        waited_ms = 1000 * extract(epoch from ${NOW} - nullif(attempted_at, 'epoch'))
      where id = (${nextEndpoint(sampleOnly)}) and exists (select from permitted)
        and (select count(*) < $5::int and count(*) filter (where host = $4) = 0 from live)
      returning id, url, listed_transport, waited_ms is null as is_new
    ),
    taken as (
      insert into slots (slot, token, host, claimed_at, expires_at)
      select (select min(n) from generate_series(1, $5::int) n where n not in (select slot from live)),
        $6, $4, ${NOW}, ${NOW} + $7::float8 * interval '1ms' from claimed
      on conflict (slot) do update set token = excluded.token, host = excluded.host,
        claimed_at = excluded.claimed_at, expires_at = excluded.expires_at
    )
    select id, url, listed_transport, (select record from records where endpoint_id = claimed.id),
      (select findings from listing_findings where endpoint_id = claimed.id),
      is_new, card_is_due, operator, ${ALL_WAIVERS} as waivers
    from claimed, permitted`;
}

const STATEMENTS = { all: claimStatement(false), sample: claimStatement(true) };

// The card is asked of the origin that last served it, while that is still listed; else of an https one.
const START_HOST = `
  update hosts h set started_at = ${NOW}, ${HOST_SUMMARY},
    card_checked_at = case when $2 then ${NOW} else card_checked_at end
  where name = $1
  returning size > 1 as is_shared, exists (select from opt_out_urls where host = $1) as has_opted_out_urls,
    (select card_url from agents where host = $1),
    coalesce((select digest from agents where host = $1),
      (select key from text_uses where owner = $4 order by used_at desc limit 1)) as digest,
    case when $2 then (
      select url from endpoints e where e.host = $1 and e.probeable
      order by starts_with(url, (select substring(card_url from '^.*?//[^/]*/') from agents where host = $1)) desc,
        starts_with(url, 'https:') desc, state in ('unreachable', 'tls_invalid', 'not_probed'), id = $3 desc
      limit 1
    ) end as card_neighbour`;

// An operator with more due goes to the back of the backlog.
const START_OPERATOR = `
  update operators o set last_was_new = $4, (${SUMMARY_COLUMNS.join()}, queued_at) = (
    select work.*, case when ${hasDueWork("work")} then ${NOW} end from (${OPERATOR_SUMMARY} offset 0) work)
  where name = $3`;

interface Claimed {
  id: string;
  url: string;
  listed_transport: Transport;
  record: string | null;
  findings: string | null;
  card_is_due: boolean;
  is_new: boolean;
  operator: string;
  waivers: Waiver[];
}

interface Started {
  is_shared: boolean;
  has_opted_out_urls: boolean;
  card_url: string | null;
  digest: string | null;
  card_neighbour: string | null;
}

/**
 * Claims the host's next endpoint. Null when nothing is due or a limit says wait. The attempt
 * stands from here on, whatever becomes of the worker.
 */
export function claimHost(db: Database, host: string, pace: Pace, leaseMs: number): Promise<Claim | null> {
  return db.writePipelined(async (tx, commit) => {
    const token = randomUUID();
    const values = [...paceValues(pace), host, pace.concurrency, token, leaseMs];
    const [claimed] = await tx.prepared<Claimed>(
      pace.sampleOnly ? STATEMENTS.sample : STATEMENTS.all,
      values,
    );
    if (!claimed) return null;
    // Before the commit: a record that we cannot read leaves its endpoint due.
    const record = claimed.record === null ? null : readRecord(claimed.record);
    const [[started]] = await Promise.all([
      tx.prepared<Started>(START_HOST, [host, claimed.card_is_due, claimed.id, agentOwner(host)]),
      tx.prepared(START_OPERATOR, [pace.asOf, pace.intervalMs, claimed.operator, claimed.is_new]),
      commit(),
    ]);
    return {
      token,
      host,
      endpointId: claimed.id,
      url: claimed.url,
      listedTransport: claimed.listed_transport,
      record,
      waivers: claimed.waivers,
      listingFindings: JSON.parse(claimed.findings ?? "[]"),
      isShared: started?.is_shared ?? true,
      hasOptedOutUrls: started?.has_opted_out_urls ?? true,
      card: started?.card_neighbour
        ? {
            origin: new URL(started.card_neighbour).origin,
            knownUrl: started.card_url,
            knownDigest: started.digest,
          }
        : null,
    };
  });
}

/** For a probe that is over, but whose result is still being judged. An expired claim stays expired. */
export async function extendClaim(db: Database, { token }: Claim, byMs: number): Promise<void> {
  await db.write((tx) =>
    tx.prepared(
      `update slots set expires_at = greatest(expires_at, ${NOW} + $2::float8 * interval '1ms')
       where token = $1 and expires_at > ${NOW}`,
      [token, byMs],
    ),
  );
}

/** The statement that ends a claim. `stands` is false when it had expired or its host has opted out. */
export function endingClaim(token: SQL | string): SQL {
  return sql`update slots set token = null, host = null, expires_at = 'epoch' where token = ${token}
    returning (select host is not null and expires_at > ${sql.raw(NOW)} from slots held where held.slot = slots.slot) as stands`;
}

/** For a claim that leaves no result. */
export async function endClaim(tx: Queries, { token }: Claim): Promise<void> {
  await tx.prepared(endingClaim(token));
}

/** For the owner of an embedded database at its start: whoever held these claims is dead. */
export async function endAllClaims(db: Database): Promise<void> {
  await db.write(({ orm }) =>
    orm.execute(sql`update slots set token = null, host = null, expires_at = 'epoch'`),
  );
}
