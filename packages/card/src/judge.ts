import { asString, clip, plural, redactCredentials } from "@mcp-trust/core";
import type { CheckResult, DiscoveryReport, Tier, ValidateCard } from "./report.ts";
import { TLS_VERSION } from "./rules/hosting.ts";
import { OF_CARD, OF_CATALOG, OF_SEARCH } from "./rules/index.ts";
import type { LiveFacts } from "./rules/live.ts";
import type { RegistryEntry } from "./rules/notes.ts";
import { fail, type Outcome, type RuleInfo, skip } from "./rules/rule.ts";
import { type CardSeen, type Discovery, objectIn } from "./seen.ts";
import { CATALOG_PATH } from "./standard.ts";
import { problemsOf } from "./validation/validate.ts";

/** What is known beside the search. */
export interface Context {
  registryName?: string;
  validateCard?: ValidateCard;
  liveOf(card: CardSeen): LiveFacts["live"];
  registryOf(name: string): RegistryEntry;
}

/** A URL that a server named can be of any length, and carry anything. */
const shown = (subject: string): string => clip(redactCredentials(subject), 500);

function resultOf(rule: RuleInfo, outcome: Outcome, subject: string | null): CheckResult {
  const { id, title, spec } = rule;
  const { status, detail, level = rule.level, fix = rule.fix } = outcome;
  const verdict =
    status !== "fail"
      ? { status }
      : level === "info"
        ? ({ status: "skip", noted: true } as const)
        : { status };
  const tier = id.split(".")[0] as Tier;
  const advice = status === "fail" && { fix };
  return { id, tier, level, title, ...verdict, detail, ...advice, subject: subject && shown(subject), spec };
}

function cardResults(seen: CardSeen, found: Discovery, context: Context): CheckResult[] {
  const card = objectIn(seen.body);
  const name = asString(card?.name);
  const facts = {
    ...context,
    seen,
    problems: card ? problemsOf(card) : [],
    live: context.liveOf(seen),
    registry: name === null ? { skipped: "the card has no name" } : context.registryOf(name),
    hasCatalog: found.catalogs.length > 0,
  };
  return OF_CARD.map((rule) => resultOf(rule, rule.judge(facts), seen.subject));
}

/** We do not speak a TLS older than 1.2, so a card behind one is never read. */
function withoutCard({ misses }: Discovery): CheckResult[] {
  const refused = misses.find(({ kind }) => kind === "old_tls");
  return OF_CARD.map((rule) =>
    resultOf(rule, rule === TLS_VERSION && refused ? fail(refused.why) : skip("no card was read"), null),
  );
}

function summaryOf(found: Discovery, results: CheckResult[]): string {
  const failures = (level: CheckResult["level"]): number =>
    results.filter((result) => result.status === "fail" && result.level === level).length;
  const isUnsure = found.cards.length === 0 && found.misses.some(({ isSure }) => !isSure);
  const remarks = [
    found.cards.length === 0 && found.draftUrls?.length && "one is at a draft path",
    !found.answered && "nothing answered",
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
    ...OF_SEARCH.map((rule) => resultOf(rule, rule.judge(found), null)),
    ...(cards.length > 0 ? cards.flatMap((card) => cardResults(card, found, context)) : withoutCard(found)),
    ...catalogs.flatMap((seen) => OF_CATALOG.map((rule) => resultOf(rule, rule.judge(seen), seen.subject))),
    ...(catalogs.length > 0
      ? []
      : OF_CATALOG.map((rule) => resultOf(rule, skip("no catalog was read"), null))),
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
