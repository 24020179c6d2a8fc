import type { AgentCardObservation, JsonObject } from "@mcp-trust/core";
import { type Hashed, hashValue, shortHash } from "@mcp-trust/drift";
import { cardChanges } from "../changes/index.ts";
import { type Flag, flagTexts, settleFlags, type Waiver } from "../flags/flagging.ts";
import { draft, draftOf, type EventDraft } from "./event.ts";

export interface CardUpdate {
  /** Null when the card is gone. */
  card: (Hashed<JsonObject> & { url: string; flags: Flag[] }) | null;
  event: EventDraft | null;
}

/** Null when nothing was learnt. A first card is a baseline. `known` is the last card, even if it `isGone`. */
export function followCard(
  known: JsonObject | null,
  seen: AgentCardObservation,
  waivers: readonly Waiver[],
  isGone = false,
): CardUpdate | null {
  if (seen.outcome === "unknown") return null;
  const before = known && hashValue(known);
  if (seen.outcome === "absent") {
    if (!before || isGone) return null;
    const facts = { type: "removed", oldHash: shortHash(before.digest), newHash: null };
    const sentence = "The agent card is gone: both of its paths give 404 or 410";
    return { card: null, event: draft("a2a", "breaking", sentence, facts) };
  }
  const hashed = hashValue(seen.card);
  const flags = settleFlags(flagTexts([{ ...hashed, name: "agent card" }], null), waivers);
  const card = { ...hashed, url: seen.cardUrl, flags };
  if (!before || before.digest === card.digest) return { card, event: null };
  const facts = { type: "changed", oldHash: shortHash(before.digest), newHash: shortHash(card.digest) };
  return { card, event: draftOf("a2a", cardChanges(before.value, card.value), facts) };
}
