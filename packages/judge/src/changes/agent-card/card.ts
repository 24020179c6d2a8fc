import { asArray, asObject, asString, isObject, type Json, type JsonObject } from "@mcp-trust/core";
import {
  identityOf,
  type Located,
  missingFrom,
  pairUp,
  sameValue,
  type ValueDifference,
  valueDifferences,
} from "@mcp-trust/drift";
import { type Change, changeAt } from "../change.ts";
import { quote, quoteList } from "../phrases.ts";
import { worstFirst } from "../severity.ts";
import { withNewDestination } from "../text/new-destinations.ts";
import { newFlags } from "../text/new-flags.ts";
import { fromTo, isReordered, valueChange } from "../value.ts";
import { withToolWarning } from "../warnings.ts";
import { AUTH_FIELDS, authChanges, REQUIREMENT_FIELDS, requirementChanges } from "./auth.ts";
import { ENDPOINT_FIELDS, endpointChanges } from "./endpoints.ts";

const MODE_FIELDS = new Set(["defaultInputModes", "defaultOutputModes", "inputModes", "outputModes"]);

function without(object: JsonObject, fields: string[]): JsonObject {
  return Object.fromEntries(Object.entries(object).filter(([key]) => !fields.includes(key)));
}

function fieldChanges(site: ValueDifference, owner: string): Change[] {
  const { keys, before, after } = site;
  const field = keys.join(".");
  const subject = `the ${["name", "description", "version"].includes(field) ? field : quote(field)} of ${owner}`;
  const isSwitch = [before, after].every((value) => typeof (value ?? false) === "boolean");
  if (isSwitch && (keys[0] === "capabilities" || field === "supportsAuthenticatedExtendedCard")) {
    if (Boolean(before) === Boolean(after)) return [];
    const sentence = `${owner} ${after ? "now" : "no longer"} supports ${quote(keys.at(-1) ?? "")}`;
    return [changeAt(site, "capability_changed", after ? "additive" : "breaking", sentence)];
  }
  if (MODE_FIELDS.has(field) && Array.isArray(before) && Array.isArray(after) && !isReordered(site)) {
    const [lost, gained] = [missingFrom(after, before), missingFrom(before, after)];
    const how = lost.length > 0 ? `lost ${quoteList(lost, "and")}` : `gained ${quoteList(gained, "and")}`;
    return [
      changeAt(site, "capability_changed", lost.length > 0 ? "breaking" : "additive", `${subject} ${how}`),
    ];
  }
  if (field === "version" || field === "protocolVersion")
    return [fromTo(site, "other_change", "wording", subject)];
  return [valueChange(site, subject, keys.at(-1))];
}

function memberChanges(before: JsonObject, after: JsonObject, pointer: string, owner: string): Change[] {
  return valueDifferences(before, after, pointer).flatMap((site) => fieldChanges(site, owner));
}

function skillName({ value }: Located): string {
  return asString(asObject(value).id) ?? asString(asObject(value).name) ?? "";
}

function skillEdits(old: Located, next: Located): Change[] {
  const [{ value: before }, { value: after, pointer }] = [old, next];
  const owner = `the skill ${quote(skillName(next))}`;
  if (sameValue(before, after)) return [];
  if (!isObject(before) || !isObject(after)) return [valueChange({ pointer, before, after }, owner)];
  return [
    ...requirementChanges(before, after, pointer, owner),
    ...memberChanges(without(before, REQUIREMENT_FIELDS), without(after, REQUIREMENT_FIELDS), pointer, owner),
  ];
}

function skillChanges(before: Json | undefined, after: Json | undefined): Change[] {
  const listed = (skills: Json | undefined): Located[] =>
    asArray(skills).map((value, index) => ({ value, pointer: `/skills/${index}` }));
  const { pairs, removed, added } = pairUp(
    listed(before),
    listed(after),
    ({ value }) => identityOf(value),
    skillName,
  );
  const isMalformed =
    [before, after].some((skills) => !Array.isArray(skills ?? [])) && !sameValue(before, after);
  return [
    ...(isMalformed ? [valueChange({ pointer: "/skills", before, after }, "the list of skills")] : []),
    ...pairs.flatMap(([old, next]) => skillEdits(old, next)),
    ...removed.map((skill) => {
      const site = { pointer: skill.pointer, before: skill.value };
      return changeAt(site, "skill_removed", "breaking", `the skill ${quote(skillName(skill))} was removed`);
    }),
    ...added.map((skill) => {
      const title = asString(asObject(skill.value).name) ?? "";
      const site = { pointer: skill.pointer, after: skill.value };
      const change = changeAt(site, "skill_added", "additive", `new skill ${quote(skillName(skill))}`);
      return withToolWarning(change, skill.value, skillName(skill), title);
    }),
  ];
}

function signatureChanges({ signatures: before }: JsonObject, { signatures: after }: JsonObject): Change[] {
  if (sameValue(before, after)) return [];
  const site = { pointer: "/signatures", before, after };
  const [wasSigned, isSigned] = [asArray(before).length > 0, asArray(after).length > 0];
  if (wasSigned && isSigned)
    return [changeAt(site, "signature_changed", "cosmetic", "the card was signed again")];
  if (wasSigned === isSigned) return [valueChange(site, "the signatures field of the card")];
  return [
    changeAt(site, "signature_changed", "wording", `the card is ${isSigned ? "now" : "no longer"} signed`),
  ];
}

/** For A2A cards of any version, also across versions. Empty exactly when the canonical texts are equal. */
export function cardChanges(before: JsonObject, after: JsonObject): Change[] {
  if (sameValue(before, after)) return [];
  const rest = (card: JsonObject): JsonObject => ({
    capabilities: {},
    ...without(card, [...ENDPOINT_FIELDS, ...AUTH_FIELDS, "skills", "signatures"]),
  });
  const changes = [
    ...newFlags(before, after, "the card"),
    ...endpointChanges(before, after),
    ...authChanges(before, after),
    ...skillChanges(before.skills, after.skills),
    ...memberChanges(rest(before), rest(after), "", "the agent"),
    ...signatureChanges(before, after),
  ];
  if (changes.length > 0) return worstFirst(withNewDestination(changes, before, after, "the card"));
  const sentence = "the card says the same in another order or form";
  return [changeAt({ pointer: "", before, after }, "schema_restated", "cosmetic", sentence)];
}
