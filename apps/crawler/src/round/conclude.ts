import { objectIn } from "@mcp-trust/card";
import { asString, SECOND } from "@mcp-trust/core";
import type { Observed } from "@mcp-trust/engine";
import { instructionsDigest } from "@mcp-trust/judge";
import { INLINE_LENGTH, offThread } from "@mcp-trust/judge/off-thread";
import { type Conclusion, concludeRound, listKey, type RoundFacts } from "@mcp-trust/judge/record";
import {
  type Claim,
  type Database,
  extendClaim,
  knownServerCard,
  listedServer,
  loadTexts,
} from "@mcp-trust/store";

const EXTENSION_MS = 15 * SECOND;
/** No pattern is matched in a list that has not changed, so its length counts for less. */
const UNCHANGED_WEIGHT = 0.1;

/** The earlier texts are read only if they have changed, so that a quiet round loads no list. */
function changedKeys(claim: Claim, { observation, hashed, metadata: read, card }: Observed): string[] {
  const { tools, metadata, instructions } = claim.record?.verdict ?? {};
  return [
    observation.list?.complete && tools && tools.digest !== hashed?.digest && listKey(tools.digest),
    observation.list?.complete && metadata && metadata.digest !== read?.digest && metadata.digest,
    observation.handshake && instructions?.digest !== instructionsDigest(observation) && instructions?.digest,
    card.outcome !== "unknown" && claim.card?.knownDigest,
  ].filter((key) => typeof key === "string");
}

async function serverCardFacts(
  db: Database,
  claim: Claim,
  seen: Observed,
): Promise<RoundFacts["serverCard"]> {
  const { serverCard: audit } = seen;
  if (!audit) return null;
  const [card] = audit.found.cards;
  const name = card ? asString(objectIn(card.body)?.name) : null;
  // The index holds only part of the registry, so a name that it lacks proves nothing.
  const server = name === null ? null : await listedServer(db, name);
  const knownCard = claim.record?.serverCard?.place ? await knownServerCard(db, claim.endpointId) : null;
  return { audit, knownCard, registry: server ? { server } : undefined };
}

function lengthOf(
  { observation, card, serverCard, earlierTexts, record }: RoundFacts,
  { hashed, metadata }: Observed,
): number {
  const weight = hashed?.digest === record?.verdict.tools?.digest ? UNCHANGED_WEIGHT : 1;
  const listLength = hashed?.tools.reduce((sum, tool) => sum + tool.text.length, 0) ?? 0;
  const texts = [
    metadata?.text ?? "",
    ...earlierTexts.map(([, text]) => text),
    JSON.stringify([observation.confirmingList, observation.handshake, card, serverCard]),
  ];
  return texts.reduce((sum, text) => sum + text.length, weight * listLength);
}

/** Judges what a probe saw against what is stored, and gives what is to be stored next. */
export async function conclude(db: Database, claim: Claim, seen: Observed): Promise<Conclusion> {
  const facts = {
    observation: seen.observation,
    dialect: seen.dialect,
    audit: seen.audit,
    card: seen.card,
    serverCard: await serverCardFacts(db, claim, seen),
    record: claim.record,
    knownCardDigest: claim.card?.knownDigest ?? null,
    isCardGone: claim.card?.knownUrl === null,
    earlierTexts: [...(await loadTexts(db, changedKeys(claim, seen)))],
    waivers: claim.waivers,
    listingFindings: claim.listingFindings,
  };
  if (lengthOf(facts, seen) <= INLINE_LENGTH) return concludeRound(facts, seen.hashed);
  // Otherwise a list that is slow to judge would outlast its claim, and never be graded.
  const renewal = setInterval(() => extendClaim(db, claim, EXTENSION_MS).catch(() => {}), SECOND);
  return offThread("concludeRound", facts).finally(() => clearInterval(renewal));
}
