import { asString, clip, storable, transportOf } from "@mcp-trust/core";
import { shortHash } from "@mcp-trust/drift";
import {
  type CardUpdate,
  countsAs,
  type EventDraft,
  raisedKinds,
  type ServerCardUpdate,
} from "@mcp-trust/judge";
import { eq } from "drizzle-orm";
import type { Database, Queries } from "../db/database.ts";
import { agents } from "../db/schema.ts";
import { type EndpointRecord, keysOf } from "../endpoint-record.ts";
import { agentOwner, insertEvents } from "../events/events.ts";
import { trimHistory } from "../events/retention.ts";
import { type Claim, endClaim } from "../schedule/claims.ts";
import { BACK_OFF_AFTER, NOW, refreshHosts } from "../schedule/schedule.ts";
import { indexTools } from "../site/search-entries.ts";
import { saveServerCard } from "./server-cards.ts";
import type { Texts } from "./text-keys.ts";
import { saveTexts } from "./texts.ts";

export const DAYS_KEPT = 400;

export interface RoundResult {
  record: EndpointRecord;
  texts: Texts;
  events: EventDraft[];
  /** How many tools were read, which stands in until a list has been read whole. */
  toolsRead: number | null;
  card: CardUpdate | null;
  serverCard?: ServerCardUpdate | null;
  /** How long the host wants to be left alone. */
  pauseMs: number | null;
  /** `performance.now()` when the first packet left, which is a little after the claim. */
  startedAt: number;
}

const FAILURES =
  "case $2 when 'success' then 0 when 'failure' then failures_in_a_row + 1 else failures_in_a_row end";

const SAVE_ROUND = `
  with saved as (
    insert into records values ($1, $3) on conflict (endpoint_id) do update set record = excluded.record
  ),
  counted as (
    insert into daily_totals as d (endpoint_id, day, successes, failures, unknown, latency_ms_sum, score)
    values ($1, ($4::timestamptz at time zone 'utc')::date,
      ($2 = 'success')::int, ($2 = 'failure')::int, ($2 = 'nothing')::int, $5, $6)
    on conflict (endpoint_id, day) do update set successes = d.successes + excluded.successes,
      failures = d.failures + excluded.failures, unknown = d.unknown + excluded.unknown,
      latency_ms_sum = least(d.latency_ms_sum::bigint + excluded.latency_ms_sum, 2e9), score = excluded.score
  ),
  aged as (
    delete from daily_totals where endpoint_id = $1 and day <= ($4::timestamptz at time zone 'utc')::date - ${DAYS_KEPT}
  ),
  paced as (
    update hosts set started_at = greatest(started_at, ${NOW} - $16::float8 * interval '1ms'),
      paused_until = greatest(paused_until, ${NOW} + $17::float8 * interval '1ms')
    where name = $15
  )
  update endpoints set checked_at = $4, score = $6, state = $7, grade = $8, graded_at = $9, flags = $10,
    tools_hash = $11, tool_count = coalesce($12, tool_count), transport = coalesce($13, transport),
    protocol_version = coalesce($14, protocol_version), probe_ms = $16::float8, server_card = $18,
    failures_in_a_row = ${FAILURES}, backed_off = ${FAILURES} >= ${BACK_OFF_AFTER}
  where id = $1
  returning names, backed_off <> (select backed_off from endpoints where id = $1) as changed_lane`;

function roundValues(claim: Claim, { record, toolsRead, pauseMs, startedAt }: RoundResult): unknown[] {
  const { state, grading, flags, tools, rounds } = record.verdict;
  const { at, handshake } = record.latest.rest;
  return [
    claim.endpointId,
    countsAs(state) ?? "nothing",
    JSON.stringify(record),
    at,
    rounds.at(-1)?.latencyMs ?? 0,
    grading?.score,
    state,
    grading?.grade,
    grading?.at,
    raisedKinds(flags),
    tools && shortHash(tools.digest),
    tools?.count ?? toolsRead,
    handshake && transportOf(handshake.dialect),
    handshake?.protocolVersion,
    claim.host,
    performance.now() - startedAt,
    pauseMs,
    record.serverCard?.status,
  ];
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
  };
  await tx.orm.insert(agents).values(agent).onConflictDoUpdate({ target: agents.host, set: agent });
  if (card.digest === known?.knownDigest) return;
  await saveTexts(tx, owner, new Map([[card.digest, card.text]]));
  await trimHistory(tx, owner, [card.digest]);
}

/** Commits a result together with its events. False when its claim no longer stood. */
export function recordRound(db: Database, claim: Claim, result: RoundResult): Promise<boolean> {
  return db.write(async (tx) => {
    if (!(await endClaim(tx, claim))) return false;
    const { endpointId: owner, host, url } = claim;
    const [saved] = await tx.prepared<{ names: string[]; changed_lane: boolean }>(
      SAVE_ROUND,
      roundValues(claim, result),
    );
    if (saved?.changed_lane) await refreshHosts(tx, [host]);
    await saveTexts(tx, owner, result.texts);
    const digest = result.record.verdict.tools?.digest;
    if (digest && digest !== claim.record?.verdict.tools?.digest)
      await indexTools(tx, owner, digest, result.texts);
    await insertEvents(tx, { owner, host, url, names: saved?.names ?? [] }, result.events);
    const hasGrown = result.texts.size + result.events.length > 0;
    if (claim.record && hasGrown) await trimHistory(tx, owner, keysOf(result.record));
    if (result.card) await saveCard(tx, claim, result.card);
    if (result.serverCard) await saveServerCard(tx, owner, result.serverCard, !claim.record?.serverCard);
    return true;
  });
}
