import { isDeepStrictEqual } from "node:util";
import { asString, clip, storable, wasSilent } from "@mcp-trust/core";
import { hashValue } from "@mcp-trust/drift";
import { type CardUpdate, countsAs, type Waiver } from "@mcp-trust/judge";
import { type Conclusion, keysOf } from "@mcp-trust/judge/record";
import { and, eq, isNull, sql } from "drizzle-orm";
import type { Database, Queries } from "../db/database.ts";
import { agents, records } from "../db/schema.ts";
import { agentOwner, insertEvents } from "../events/events.ts";
import { trimHistory } from "../events/retention.ts";
import { noteSight } from "../log/sights.ts";
import { type Claim, endClaim } from "../schedule/claims.ts";
import { noteDrift } from "../schedule/drift.ts";
import { noteRequestedPause, refreshHosts } from "../schedule/operators.ts";
import { BACK_OFF_AFTER, NOW } from "../schedule/schedule.ts";
import { indexTools } from "../site/search-entries.ts";
import { recordVersions } from "../versions/record.ts";
import { type Additions, saveRecord } from "./save-record.ts";
import { saveServerCard } from "./server-cards.ts";
import { saveTexts } from "./texts.ts";
import { ALL_WAIVERS, listWaivers } from "./waivers.ts";

export const DAYS_KEPT = 400;

export interface RoundResult extends Conclusion {
  /** How long the host wants to be left alone. */
  pauseMs: number | null;
  /** `performance.now()` when the first packet left, which is a little after the claim. */
  startedAt: number;
}

type Saved = { names: string[]; changed_back_off: boolean; waivers: Waiver[] };

/** What a round writes beside its record: the day's totals, the host's pace and the endpoint's back-off. */
function roundAdditions(
  { endpointId, host, card }: Claim,
  { record, pauseMs, startedAt }: RoundResult,
): Additions {
  const { state, grading, rounds } = record.verdict;
  const outcome = countsAs(state);
  const one = (counted: typeof outcome): number => Number(outcome === counted);
  const day = sql`(${record.latest.rest.at}::timestamptz at time zone 'utc')::date`;
  const probeMs = performance.now() - startedAt;
  const failuresInARow = outcome === "success" ? sql`0` : sql`failures_in_a_row + ${one("failure")}`;
  const counted = sql`counted as (
    insert into daily_totals as d (endpoint_id, day, successes, failures, unknown, latency_ms_sum, score)
    values (${endpointId}, ${day}, ${one("success")}, ${one("failure")}, ${one(null)},
      ${rounds.at(-1)?.latencyMs ?? 0}, ${grading?.score ?? null})
    on conflict (endpoint_id, day) do update set successes = d.successes + excluded.successes,
      failures = d.failures + excluded.failures, unknown = d.unknown + excluded.unknown,
      latency_ms_sum = least(d.latency_ms_sum::bigint + excluded.latency_ms_sum, 2e9), score = excluded.score)`;
  // Days are counted, not dated, so that a clock that jumps ahead erases none.
  const otherDays = sql`daily_totals where endpoint_id = ${endpointId} and day <> ${day}`;
  const aged = sql`aged as (delete from ${otherDays}
    and day <= (select day from ${otherDays} order by day desc offset ${DAYS_KEPT - 1} limit 1))`;
  // A silent endpoint's probe does not ask for the agent card, so the host's next probe does.
  const isCardStillDue = card !== null && wasSilent(record.latest.rest.obstacle);
  const paced = sql`paced as (
    update hosts set started_at = greatest(started_at, ${sql.raw(NOW)} - ${probeMs}::float8 * interval '1ms'),
      paused_until = greatest(paused_until, ${sql.raw(NOW)} + ${pauseMs}::float8 * interval '1ms'),
      card_checked_at = case when ${isCardStillDue} then 'epoch' else card_checked_at end
    where name = ${host})`;
  return {
    writes: [counted, aged, paced, sql`limited as (${noteRequestedPause(host, pauseMs)})`],
    columns: {
      probeMs: Math.round(probeMs),
      failuresInARow,
      backedOff: sql`${failuresInARow} >= ${BACK_OFF_AFTER}`,
    },
    returning: sql`names, ${sql.raw(ALL_WAIVERS)} as waivers,
      backed_off <> (select backed_off from endpoints where id = ${endpointId}) as changed_back_off`,
  };
}

async function saveCard(
  tx: Queries,
  { host, card: known }: Claim,
  { card, event }: CardUpdate,
): Promise<void> {
  const owner = agentOwner(host);
  if (event)
    await insertEvents(tx, { owner, host, url: card?.url ?? known?.knownUrl ?? null, names: [] }, [event]);
  if (!card) return void (await tx.orm.delete(agents).where(eq(agents.host, host)));
  const name = storable(clip(asString(card.value.name) ?? "", 200));
  const agent = {
    host,
    name,
    cardUrl: card.url,
    digest: card.digest,
    flags: card.flags,
    checkedAt: new Date(),
    unreadableSince: null,
  };
  await tx.orm.insert(agents).values(agent).onConflictDoUpdate({ target: agents.host, set: agent });
  if (card.digest === known?.knownDigest) return;
  await noteSight(tx, {
    owner,
    kind: "agent_card",
    digest: card.digest,
    host,
    endpointId: null,
    url: card.url,
  });
  await saveTexts(tx, owner, new Map([[card.digest, card.text]]));
  await trimHistory(tx, owner, [card.digest]);
}

async function noteUnreadableCard({ orm }: Queries, host: string): Promise<void> {
  await orm
    .update(agents)
    .set({ unreadableSince: new Date() })
    .where(and(eq(agents.host, host), isNull(agents.unreadableSince)));
}

/** Rolls back a round that was judged under other waivers than those in force. */
class WaiversChanged extends Error {}

async function commitRound(tx: Queries, claim: Claim, result: RoundResult): Promise<boolean> {
  if (!(await endClaim(tx, claim))) return false;
  const { endpointId: owner, host, url } = claim;
  const [saved] = await saveRecord<Saved>(tx, owner, result.record, roundAdditions(claim, result));
  if (saved && !isDeepStrictEqual(saved.waivers, claim.waivers)) throw new WaiversChanged();
  if (saved?.changed_back_off) await refreshHosts(tx, [host]);
  await saveTexts(tx, owner, result.texts);
  await recordVersions(tx, owner, result.record);
  const digest = result.record.verdict.tools?.digest;
  const seenAt = { owner, host, endpointId: owner, url };
  if (digest && digest !== claim.record?.verdict.tools?.digest) {
    await indexTools(tx, owner, digest, result.texts);
    await noteSight(tx, { ...seenAt, kind: "tools", digest });
  }
  await insertEvents(tx, { owner, host, url, names: saved?.names ?? [] }, result.events);
  await noteDrift(tx, claim, result.events);
  const hasGrown = result.texts.size + result.events.length > 0;
  if (claim.record && hasGrown) await trimHistory(tx, owner, keysOf(result.record));
  if (result.card) await saveCard(tx, claim, result.card);
  else if (claim.card?.knownUrl) await noteUnreadableCard(tx, host);
  if (result.serverCard) await saveServerCard(tx, owner, result.serverCard, !claim.record?.serverCard);
  if (result.serverCard?.card)
    await noteSight(tx, { ...seenAt, kind: "server_card", digest: hashValue(result.serverCard.card).digest });
  return true;
}

/**
 * Commits what `conclude` makes of a claim, together with its events. Null when the claim no longer
 * stood. If a waiver was added or withdrawn since the claim, the round is concluded again, from the
 * present waivers and the record as they left it.
 */
export async function recordRound(
  db: Database,
  claim: Claim,
  conclude: (claim: Claim) => Promise<RoundResult>,
): Promise<RoundResult | null> {
  const result = await conclude(claim);
  try {
    return (await db.write((tx) => commitRound(tx, claim, result))) ? result : null;
  } catch (error) {
    if (!(error instanceof WaiversChanged)) throw error;
  }
  const present = await db.snapshot(async (tx) => {
    const [stored] = await tx.orm.select().from(records).where(eq(records.endpointId, claim.endpointId));
    return { record: stored?.record ?? null, waivers: await listWaivers(tx) };
  });
  return recordRound(db, { ...claim, ...present }, conclude);
}
