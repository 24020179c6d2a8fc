import { isDeepStrictEqual } from "node:util";
import { asString, clip, storable } from "@mcp-trust/core";
import { hashValue } from "@mcp-trust/drift";
import type { CardUpdate } from "@mcp-trust/judge";
import { keysOf } from "@mcp-trust/judge/record";
import { and, eq, isNull } from "drizzle-orm";
import type { Database, Queries } from "../db/database.ts";
import { agents, records } from "../db/schema.ts";
import { agentOwner, insertEvents } from "../events/events.ts";
import { trimHistory } from "../events/retention.ts";
import { noteSight } from "../log/sights.ts";
import type { Claim } from "../schedule/claims.ts";
import { noteDrift } from "../schedule/drift.ts";
import { noteRequestedPause, refreshHosts } from "../schedule/operators.ts";
import { indexTools } from "../site/search-entries.ts";
import { recordVersions } from "../versions/record.ts";
import { type RoundResult, saveRound } from "./save-round.ts";
import { saveServerCard } from "./server-cards.ts";
import { saveTexts } from "./texts.ts";
import { listWaivers, underItsWaivers } from "./waivers.ts";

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
  const saved = await saveRound(tx, claim, result);
  if (!saved) return false;
  if (!isDeepStrictEqual(saved.waivers, claim.waivers)) throw new WaiversChanged();
  const { endpointId: owner, host, url } = claim;
  if (result.pauseMs !== null || saved.was_limited)
    await tx.prepared(noteRequestedPause(host, result.pauseMs));
  if (saved.changed_back_off) await refreshHosts(tx, [host]);
  await saveTexts(tx, owner, result.texts);
  await recordVersions(tx, owner, result.record, saved.extended_version);
  const digest = result.record.verdict.tools?.digest;
  const seenAt = { owner, host, endpointId: owner, url };
  if (digest && digest !== claim.record?.verdict.tools?.digest) {
    await indexTools(tx, owner, digest, result.texts);
    await noteSight(tx, { ...seenAt, kind: "tools", digest });
  }
  await insertEvents(tx, { owner, host, url, names: saved.names }, result.events);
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
  const result = await conclude(await underItsWaivers(db, claim));
  try {
    return (await db.writePipelined((tx) => commitRound(tx, claim, result))) ? result : null;
  } catch (error) {
    if (!(error instanceof WaiversChanged)) throw error;
  }
  const present = await db.snapshot(async (tx) => {
    const [stored] = await tx.orm.select().from(records).where(eq(records.endpointId, claim.endpointId));
    return { record: stored?.record ?? null, waivers: await listWaivers(tx) };
  });
  return recordRound(db, { ...claim, ...present }, conclude);
}
