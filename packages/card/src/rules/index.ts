import type { SpecRef } from "../report.ts";
import { type CardFacts, cardRules } from "./card.ts";
import { catalogRules } from "./catalog.ts";
import { entryRules } from "./entries.ts";
import { hostingRules } from "./hosting.ts";
import { type LiveFacts, liveRules } from "./live.ts";
import { type NoteFacts, noteRules } from "./notes.ts";
import { type CardRule, LEVEL_NAMES } from "./rule.ts";
import { searchRules } from "./search.ts";

// Grouped by what they judge: the search as a whole, each card, each catalog.
export const OF_SEARCH = searchRules;
export const OF_CARD: CardRule<CardFacts & LiveFacts & NoteFacts>[] = [
  ...cardRules,
  ...hostingRules,
  ...liveRules,
  ...noteRules,
];
export const OF_CATALOG = [...catalogRules, ...entryRules];

/** Every rule, as plain data, with its level as reports name it. */
export const CARD_RULES = [...OF_SEARCH, ...OF_CARD, ...OF_CATALOG].map(
  ({ id, level, title, fix, spec }) => ({ id, level: LEVEL_NAMES[level], title, fix, spec }),
);

/** By the rule's id. */
export const SPEC_REFS: Record<string, SpecRef> = Object.fromEntries(
  CARD_RULES.map(({ id, spec }) => [id, spec]),
);
