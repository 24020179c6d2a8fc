import {
  asString,
  clip,
  fail,
  type Outcome,
  plural,
  redactCredentials,
  runRule,
  textOf,
  unknown,
} from "@mcp-trust/core";
import type { CheckResult, DiscoveryReport, Tier, ValidateCard } from "./report.ts";
import { TLS_VERSION } from "./rules/hosting.ts";
import { OF_CARD, OF_CATALOG, OF_SEARCH } from "./rules/index.ts";
import type { LiveFacts } from "./rules/live.ts";
import type { RegistryEntry } from "./rules/notes.ts";
import { type CardRule, LEVEL_NAMES } from "./rules/rule.ts";
import { type CardSeen, type Discovery, objectIn } from "./seen.ts";
import { CATALOG_PATH } from "./standard.ts";

/** What is known beside the search. */
export interface Context {
  registryName?: string;
  validateCard?: ValidateCard;
  liveOf(card: CardSeen): LiveFacts["live"];
  registryOf(name: string): RegistryEntry;
}

/** A URL that a server named can be of any length, and carry anything. */
const shown = (subject: string): string => clip(redactCredentials(subject), 500);

/** A report has one word, `skip`, for all that is neither a pass nor a failure. */
function resultOf(rule: CardRule<never>, outcome: Outcome, subject: string | null): CheckResult {
  const { id, title, spec } = rule;
  const { status, crashed, level = rule.level, fix = rule.fix } = outcome;
  const isNoted = status === "fail" && level === "info";
  return {
    id,
    tier: id.split(".")[0] as Tier,
    level: LEVEL_NAMES[level],
    title,
    status: (status === "pass" || status === "fail") && !isNoted ? status : "skip",
    ...(isNoted && { noted: true }),
    ...(crashed && { crashed }),
    detail: textOf(outcome),
    ...(status === "fail" && { fix }),
    subject: subject && shown(subject),
    spec,
  };
}

function resultsOf<Facts>(rules: CardRule<Facts>[], facts: Facts, subject: string | null): CheckResult[] {
  return rules.map((rule) => resultOf(rule, runRule(rule, facts), subject));
}

function cardResults(seen: CardSeen, found: Discovery, context: Context): CheckResult[] {
  const name = asString(objectIn(seen.body)?.name);
  const facts = {
    ...context,
    seen,
    live: context.liveOf(seen),
    registry: name === null ? { skipped: "the card has no name" } : context.registryOf(name),
    hasCatalog: found.catalogs.length > 0,
  };
  return resultsOf(OF_CARD, facts, seen.subject);
}

/** We do not speak a TLS older than 1.2, so a card behind one is never read. */
function withoutCard({ misses }: Discovery): CheckResult[] {
  const refused = misses.find(({ kind }) => kind === "old_tls");
  return OF_CARD.map((rule) =>
    resultOf(rule, rule === TLS_VERSION && refused ? fail(refused.why) : unknown("no card was read"), null),
  );
}

function summaryOf(found: Discovery, results: CheckResult[]): string {
  const failures = (level: CheckResult["level"]): number =>
    results.filter((result) => result.status === "fail" && result.level === level).length;
  const isUnsure = found.cards.length === 0 && found.misses.some(({ isSure }) => !isSure);
  const remarks = [
    found.cards.length === 0 && found.draftUrls?.length && "one is at a draft path",
    !found.answered && "nothing answered",
    results.some(({ crashed }) => crashed) && "a rule of ours crashed",
    found.answered && (isUnsure || found.notChecked.length > 0) && "not everything could be read",
  ].filter(Boolean);
  const cards = found.cards.length > 0 ? plural(found.cards.length, "card") : "no server card found";
  return [
    remarks.length > 0 ? `${cards} (${remarks.join("; ")})` : cards,
    plural(failures("must"), "MUST failure"),
    plural(failures("should"), "SHOULD deviation"),
  ].join(", ");
}

/** Every rule on every card and catalog. Pure. */
export function judgeDiscovery(found: Discovery, context: Context): DiscoveryReport {
  const { cards, catalogs } = found;
  const results = [
    ...resultsOf(OF_SEARCH, found, null),
    ...(cards.length > 0 ? cards.flatMap((card) => cardResults(card, found, context)) : withoutCard(found)),
    ...catalogs.flatMap((seen) => resultsOf(OF_CATALOG, { seen }, seen.subject)),
    ...(catalogs.length > 0
      ? []
      : OF_CATALOG.map((rule) => resultOf(rule, unknown("no catalog was read"), null))),
  ];
  const having = (status: CheckResult["status"]): CheckResult[] =>
    results.filter((one) => one.status === status);
  const label = (value: unknown): string | null => (typeof value === "string" ? clip(value, 200) : null);
  const listed = cards.map(({ subject, hosting, body }) => ({
    subject: shown(subject),
    url: hosting && shown(subject),
    name: label(objectIn(body)?.name),
    version: label(objectIn(body)?.version),
  }));
  return {
    mcpUrl: found.target,
    cardUrl: listed[0]?.url ?? null,
    catalogUrl: found.isFile ? null : shown(catalogs[0]?.subject ?? new URL(CATALOG_PATH, found.target).href),
    cards: listed,
    answered: found.answered,
    results,
    passed: having("pass").length,
    failed: having("fail").length,
    skipped: having("skip").length,
    mustFailures: having("fail").filter(({ level }) => level === "must").length,
    notChecked: found.notChecked,
    summary: summaryOf(found, results),
  };
}
