import type { SpecRef } from "../report.ts";
import { type CardFacts, cardRules } from "./card.ts";
import { catalogRules } from "./catalog.ts";
import { entryRules } from "./entries.ts";
import { hostingRules } from "./hosting.ts";
import { type LiveFacts, liveRules } from "./live.ts";
import { type NoteFacts, noteRules } from "./notes.ts";
import type { Rule, RuleInfo } from "./rule.ts";
import { searchRules } from "./search.ts";

// Grouped by what they judge: the search as a whole, each card, each catalog.
export const OF_SEARCH = searchRules;
export const OF_CARD: Rule<CardFacts & LiveFacts & NoteFacts>[] = [
  ...cardRules,
  ...hostingRules,
  ...liveRules,
  ...noteRules,
];
export const OF_CATALOG = [...catalogRules, ...entryRules];

export const CARD_RULES: readonly RuleInfo[] = [...OF_SEARCH, ...OF_CARD, ...OF_CATALOG];

/** By the rule's id. */
export const SPEC_REFS: Record<string, SpecRef> = Object.fromEntries(
  CARD_RULES.map(({ id, spec }) => [id, spec]),
);
