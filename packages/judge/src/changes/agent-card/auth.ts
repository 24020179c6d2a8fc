import { asArray, asObject, isObject, type Json, type JsonObject, pointerTo } from "@mcp-trust/core";
import { identityOf, keysOfBoth, member, missingFrom, sameValue, valueDifferences } from "@mcp-trust/drift";
import { type Change, changeAt, type Site } from "../change.ts";
import { quote, quoteList } from "../phrases.ts";
import { swapInValue } from "../text/destinations.ts";
import { fromTo, isReordered, valueChange } from "../value.ts";

export const REQUIREMENT_FIELDS = ["security", "securityRequirements"];
export const AUTH_FIELDS = ["securitySchemes", "authentication", ...REQUIREMENT_FIELDS];

/** Version 1.0 wraps a scheme in a member that names its type. */
const WRAPPERS = new Map([
  ["apiKeySecurityScheme", "apiKey"],
  ["httpAuthSecurityScheme", "http"],
  ["oauth2SecurityScheme", "oauth2"],
  ["openIdConnectSecurityScheme", "openIdConnect"],
  ["mtlsSecurityScheme", "mutualTLS"],
]);

function unwrapped(scheme: Json): Json {
  const [[wrapper, inner] = ["", null], ...others] = Object.entries(asObject(scheme));
  const type = WRAPPERS.get(wrapper);
  if (!type || others.length > 0 || !isObject(inner)) return scheme;
  const { location, ...rest } = inner;
  return { type, ...(location === undefined ? {} : { in: location }), ...rest };
}

function schemeChange(site: Site, name: string): Change[] {
  const subject = `the auth scheme ${quote(name)}`;
  const { before, after } = site;
  if (sameValue(before, after)) return [];
  if (before === undefined)
    return [changeAt(site, "auth_changed", "additive", `the agent now offers ${subject}`)];
  if (after === undefined) return [changeAt(site, "auth_changed", "breaking", `${subject} was removed`)];
  // The pointer stays on the scheme, since an unwrapped member has none of its own.
  return valueDifferences(unwrapped(before), unwrapped(after), "").map(({ keys, ...values }) => {
    const inner = { ...values, pointer: site.pointer.length > 200 ? "/securitySchemes" : site.pointer };
    const what = keys.length > 0 ? `the ${quote(keys.join("."))} of ${subject}` : subject;
    const isScopeText = keys.at(-2) === "scopes" && inner.before !== undefined && inner.after !== undefined;
    if (keys.at(-1) === "description" || isScopeText || isReordered(inner)) return valueChange(inner, what);
    const severity = inner.before === undefined ? "additive" : "breaking";
    const change = swapInValue(inner, what) ?? fromTo(inner, "auth_changed", severity, what);
    return { ...change, type: "auth_changed" };
  });
}

/** The ways to be let in. Each is a sorted list of schemes with their scopes; an empty one is open. */
function alternativesOf(holder: JsonObject): Json[][] {
  const listed = REQUIREMENT_FIELDS.flatMap((field) => holder[field] ?? []);
  const alternatives = listed.map((entry): Json[] => {
    if (!isObject(entry)) return [[entry]];
    const schemes = isObject(entry.schemes) ? entry.schemes : entry;
    return Object.keys(schemes)
      .sort()
      .map((name) => {
        const scopes = schemes[name];
        const needed = asArray(isObject(scopes) ? scopes.list : scopes);
        return [name, needed.map(identityOf).sort()];
      });
  });
  return alternatives.length > 0 ? alternatives : [[]];
}

/** For a card or one of its skills. */
export function requirementChanges(
  before: JsonObject,
  after: JsonObject,
  pointer: string,
  subject: string,
): Change[] {
  const [old, next] = [alternativesOf(before), alternativesOf(after)];
  const [lost, gained] = [missingFrom(next, old), missingFrom(old, next)];
  if (lost.length === 0 && gained.length === 0) return [];
  const fieldIn = (holder: JsonObject): string | undefined =>
    REQUIREMENT_FIELDS.findLast((field) => field in holder);
  const site = {
    pointer: pointerTo(pointer, fieldIn(after) ?? fieldIn(before) ?? ""),
    before: before.securityRequirements ?? before.security,
    after: after.securityRequirements ?? after.security,
  };
  const isOpen = (alternatives: Json[][]): boolean => alternatives.some((schemes) => schemes.length === 0);
  const names = quoteList([...new Set(next.flat().map((scheme) => asArray(scheme)[0] ?? null))], "or");
  const said = (severity: "additive" | "breaking", how: string): Change[] => [
    changeAt(site, "auth_changed", severity, `${subject} ${how}`),
  ];
  if (isOpen(next) && !isOpen(old)) return said("additive", "no longer requires authentication");
  if (isOpen(next) || lost.length === 0)
    return said("additive", "changed the ways to authenticate that it offers");
  return said(
    "breaking",
    `now requires ${isOpen(old) ? "authentication" : "other schemes or scopes"}: ${names}`,
  );
}

export function authChanges(before: JsonObject, after: JsonObject): Change[] {
  const [old, next] = [asObject(before.securitySchemes), asObject(after.securitySchemes)];
  const schemes = keysOfBoth(old, next).flatMap((name) => {
    const pointer = pointerTo("/securitySchemes", name);
    return schemeChange({ pointer, before: member(old, name), after: member(next, name) }, name);
  });
  const unnamed = (field: string): Change[] =>
    schemeChange({ pointer: `/${field}`, before: before[field], after: after[field] }, field);
  const isMalformed = [before, after].some((card) => !isObject(card.securitySchemes ?? {}));
  return [
    ...(isMalformed ? unnamed("securitySchemes") : schemes),
    // Cards from before 0.2 have one scheme, under this name.
    ...unnamed("authentication"),
    ...requirementChanges(before, after, "", "the agent"),
  ];
}
