import { asObject, asString, clip, type Json, type ToolCapabilities as Published } from "@mcp-trust/core";
import { type Term, termsIn } from "@mcp-trust/drift";
import { CAPABILITIES, type Capability } from "./capability.ts";
import { descriptionCapabilities, nameCapabilities, onlyReads } from "./names.ts";
import { picksAction, termCapabilities } from "./parameters.ts";
import { EDITING, isReadOnlyQuery, READING, wordsOf } from "./vocabulary.ts";

export type ToolCapabilities = Published<Capability>;
export type CapabilityEvidence = ToolCapabilities["evidence"][number];

export function firstOfEach(evidence: CapabilityEvidence[]): CapabilityEvidence[] {
  return CAPABILITIES.flatMap((capability) => evidence.find((one) => one.capability === capability) ?? []);
}

export function termEvidence(terms: Term[], inReadingTool: boolean): CapabilityEvidence[] {
  return terms.flatMap((term) =>
    termCapabilities(term, inReadingTool).map((capability) => ({
      capability,
      source: term.value === undefined ? "parameter" : "value",
      word: clip(term.value ?? term.name, 200),
    })),
  );
}

/** Some SDKs write out all four defaults for every tool, and the default is destructive. */
function declaresDestructive(annotations: Json | undefined): boolean {
  const { readOnlyHint, destructiveHint, idempotentHint, openWorldHint } = asObject(annotations);
  const allDefaults = readOnlyHint === false && idempotentHint === false && openWorldHint === true;
  return destructiveHint === true && readOnlyHint !== true && !allDefaults;
}

const ABOUT_COINS = /crypto|\b(coins?|erc-?20|blockchain|swap|dex|price)\b/i;

interface Context {
  nameWords: string[];
  /** The name's words, and the start of the description. */
  about: string;
  pays: boolean;
}

/** What the rest of a definition shows to be a misreading of one word. */
function isMisread(
  { capability, source, word }: CapabilityEvidence,
  { nameWords, about, pays }: Context,
): boolean {
  if (capability === "runs_code") {
    // `format_sql(sql)` and `block_command(command)` do something else with their code than run it.
    const verb = nameWords[nameWords.indexOf(word ?? "") - 1] ?? "";
    return READING.has(verb) || EDITING.has(verb) || isReadOnlyQuery(about);
  }
  if (capability === "takes_credentials") return word === "token" && ABOUT_COINS.test(about);
  if (capability !== "sends" || source === "name") return false;
  // What is sent is the money, or the ownership. And a draft has recipients but is not sent.
  return pays || (source === "parameter" && /\b(draft|transfer)\b/.test(about));
}

/** `name` is given for a skill of an agent, which has an id and a title. */
export function capabilitiesOf(
  definition: Json,
  name = asString(asObject(definition).name) ?? "",
): ToolCapabilities {
  const { description, annotations, inputSchema = null } = asObject(definition);
  const prose = (asString(description) ?? "").slice(0, 300);
  const reads = onlyReads(name);
  // An enum that does not pick the action is a setting, such as the permissions to grant.
  const terms = termsIn(inputSchema).filter((term) => term.value === undefined || picksAction(term.name));
  const from = (source: CapabilityEvidence["source"], found: Capability[]): CapabilityEvidence[] =>
    found.map((capability) => ({ capability, source, word: null }));
  const all = [
    ...from("name", nameCapabilities(name, prose)),
    ...from("description", descriptionCapabilities(prose, reads)),
    ...termEvidence(terms, reads),
  ];
  const pays = all.some(({ capability }) => capability === "pays");
  const nameWords = wordsOf(name);
  const context = { nameWords, about: `${nameWords.join(" ")} ${prose}`, pays };
  const evidence = firstOfEach(all.filter((one) => !isMisread(one, context)));
  const capabilities = evidence.map(({ capability }) => capability);
  const declaredDestructive = !reads && declaresDestructive(annotations);
  return { tool: clip(name, 200), capabilities, evidence, declaredDestructive };
}

/** The tools of a list that have a capability or are declared destructive. */
export function toolCapabilities(tools: readonly Json[]): ToolCapabilities[] {
  return tools
    .map((tool) => capabilitiesOf(tool))
    .filter(({ capabilities, declaredDestructive }) => capabilities.length > 0 || declaredDestructive);
}
