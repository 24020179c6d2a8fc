import { asArray, asObject, asString, isObject, type Json, type JsonObject } from "@mcp-trust/core";

export interface Interface {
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

/** Where the card departs from the A2A specification for its own version. */
export function faultsOf(card: JsonObject): string[] {
  const each = (list: string, fields: Fields): string[] =>
    asArray(card[list]).flatMap((item, at) => fieldFaults(item, fields, `${list}[${at}].`));
  const interfaces = interfacesOf(card);
  const ids = asArray(card.skills).flatMap((skill) => asString(asObject(skill).id) ?? []);
  // A gRPC address may be a bare host and port.
  const addresses = interfaces
    .filter(({ url, binding }) => url !== "" && binding !== "GRPC")
    .map(({ url }) => url);
  return [
    ...fieldFaults(card, CARD, ""),
    interfaces.every(({ url }) => url === "") &&
      "It names no endpoint, in `supportedInterfaces` or in `url`.",
    addresses.some((url) => !URL.canParse(url)) && "An endpoint is not an absolute URL.",
    addresses.some((url) => url.startsWith("http:")) && "An endpoint is plain http.",
    new Set(ids).size < ids.length && "Two skills share an `id`.",
    ...each("supportedInterfaces", INTERFACE),
    ...each("skills", SKILL),
  ].filter((fault) => fault !== false);
}
