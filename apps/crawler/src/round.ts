import { asObject, type JsonObject } from "@mcp-trust/core";
import { hashTools } from "@mcp-trust/drift";
import type { Observed } from "@mcp-trust/engine";
import { followCard, instructionsDigest, judgeRound, type RoundInput } from "@mcp-trust/judge";
import {
  type Claim,
  type Database,
  instructionsOf,
  listKey,
  loadTexts,
  newTexts,
  nextRecord,
  type RoundResult,
  toolsOf,
} from "@mcp-trust/store";

/** The earlier texts, read only if they have changed, so that a quiet round loads nothing. */
async function baselineFor(db: Database, claim: Claim, seen: Observed): Promise<RoundInput["baseline"]> {
  const { tools, instructions } = claim.record?.verdict ?? {};
  const { observation, hashed } = seen;
  const listDigest =
    observation.list?.complete && tools?.digest !== hashed?.digest ? tools?.digest : undefined;
  const hasNewInstructions =
    observation.handshake && instructions?.digest !== instructionsDigest(observation);
  const textDigest = hasNewInstructions ? instructions?.digest : undefined;
  const texts = await loadTexts(db, [
    ...(listDigest ? [listKey(listDigest)] : []),
    ...(textDigest ? [textDigest] : []),
  ]);
  return {
    list: listDigest ? hashTools(toolsOf(listDigest, texts)) : null,
    instructions: instructionsOf(textDigest, texts),
  };
}

async function knownCard(db: Database, claim: Claim, seen: Observed): Promise<JsonObject | null> {
  const digest = claim.card?.knownDigest;
  if (!digest || seen.card.outcome === "unknown") return null;
  const text = (await loadTexts(db, [digest])).get(digest);
  return text === undefined ? null : asObject(JSON.parse(text));
}

/** Judges what a probe saw against what is stored, and gives what is to be stored next. */
export async function concludeRound(
  db: Database,
  claim: Claim,
  seen: Observed,
): Promise<Omit<RoundResult, "pauseMs" | "startedAt">> {
  const { observation, hashed, dialect } = seen;
  const previous = claim.record?.verdict;
  const judged = judgeRound({ observation, hashed, previous, baseline: await baselineFor(db, claim, seen) });
  return {
    record: nextRecord(claim.record, observation, judged, dialect),
    texts: newTexts(claim.record, observation, judged),
    events: judged.events,
    toolsRead: observation.list?.tools.length ?? null,
    card: followCard(await knownCard(db, claim, seen), seen.card),
  };
}
