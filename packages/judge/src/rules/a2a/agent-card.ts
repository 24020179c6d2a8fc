import {
  asArray,
  asObject,
  asString,
  type Found,
  failIf,
  isObject,
  type Json,
  type JsonObject,
  type Level,
  notApplicable,
  type Rule,
} from "@mcp-trust/core";

interface Interface {
  url: string;
  binding: string;
  version: string | null;
}

/** Told by its shape, since cards often declare another version than they follow. */
export function cardVersionOf(card: JsonObject): "1.0" | "0.2.5 to 0.3" | "before 0.2.5" | null {
  if (card.supportedInterfaces !== undefined) return "1.0";
  if (card.url === undefined) return null;
  return card.protocolVersion === undefined ? "before 0.2.5" : "0.2.5 to 0.3";
}

/** The preferred one first. */
export function interfacesOf(card: JsonObject): Interface[] {
  const isCurrent = cardVersionOf(card) === "1.0";
  const main =
    card.url === undefined ? [] : [{ url: card.url, transport: card.preferredTransport ?? "JSONRPC" }];
  const listed = isCurrent
    ? asArray(card.supportedInterfaces)
    : [...main, ...asArray(card.additionalInterfaces)];
  return listed.map(asObject).map((one) => ({
    url: asString(one.url) ?? "",
    binding: asString(one.protocolBinding ?? one.transport) ?? "",
    version: asString(isCurrent ? one.protocolVersion : card.protocolVersion),
  }));
}

type Kind = "text" | "a list" | "an object";
type Fields = Record<string, Kind>;

const CARD: Fields = {
  name: "text",
  description: "text",
  version: "text",
  capabilities: "an object",
  defaultInputModes: "a list",
  defaultOutputModes: "a list",
  skills: "a list",
};
const SKILL: Fields = { id: "text", name: "text", description: "text", tags: "a list" };
const INTERFACE: Fields = { url: "text", protocolBinding: "text", protocolVersion: "text" };

function kindOf(value: Json): Kind | null {
  if (typeof value === "string") return "text";
  return Array.isArray(value) ? "a list" : isObject(value) ? "an object" : null;
}

function fieldFaults(holder: Json, fields: Fields, place: string): string[] {
  return Object.entries(fields).flatMap(([name, kind]) => {
    const value = asObject(holder)[name];
    if (value === undefined || value === null) return `\`${place}${name}\` is required, and is missing.`;
    return kindOf(value) === kind ? [] : `\`${place}${name}\` must be ${kind}.`;
  });
}

function cardRule(id: string, level: Level, find: (card: JsonObject) => Found | Found[]): Rule<JsonObject> {
  return { id, level, judge: (card) => failIf(find(card)) };
}

function itemsRule(id: string, list: string, fields: Fields): Rule<JsonObject> {
  const judge = (card: JsonObject) => {
    const items = asArray(card[list]);
    if (items.length === 0) return notApplicable(`It has no \`${list}\`.`);
    return failIf(items.flatMap((item, at) => fieldFaults(item, fields, `${list}[${at}].`)));
  };
  return { id, level: "error", judge };
}

/** A gRPC address may be a bare host and port, so it is left out. */
function anyUrl(card: JsonObject, is: (url: string) => boolean): boolean {
  return interfacesOf(card).some(({ url, binding }) => url !== "" && binding !== "GRPC" && is(url));
}

/** Where an agent card departs from the A2A specification for its own version. */
export const AGENT_CARD_RULES: Rule<JsonObject>[] = [
  cardRule("invalid_card_field", "error", (card) => fieldFaults(card, CARD, "")),
  cardRule("no_endpoint", "error", (card) => {
    const hasNone = interfacesOf(card).every(({ url }) => url === "");
    return hasNone && "It names no endpoint, in `supportedInterfaces` or in `url`.";
  }),
  cardRule("relative_endpoint", "error", (card) => {
    return anyUrl(card, (url) => !URL.canParse(url)) && "An endpoint is not an absolute URL.";
  }),
  cardRule("plain_http_endpoint", "error", (card) => {
    return anyUrl(card, (url) => url.startsWith("http:")) && "An endpoint is plain http.";
  }),
  cardRule("duplicate_skill_ids", "warn", ({ skills }) => {
    const ids = asArray(skills).flatMap((skill) => asString(asObject(skill).id) ?? []);
    return new Set(ids).size < ids.length && "Two skills share an `id`.";
  }),
  itemsRule("invalid_interface_field", "supportedInterfaces", INTERFACE),
  itemsRule("invalid_skill_field", "skills", SKILL),
];
