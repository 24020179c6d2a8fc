import { asObject, asString, isObject, type Json, type JsonObject, type Observation } from "@mcp-trust/core";
import { canonical, type Hashed, hashValue } from "./canonical.ts";
import { HASHED_FIELDS } from "./tool-list.ts";

/** A tool's name, and its fields that `hashTools` leaves out. */
export type ToolMetadata = JsonObject & { name: string };

/** What a client is given beside the hashed definitions. A tool with no further field is left out. */
export type Metadata = { capabilities: JsonObject; tools: ToolMetadata[] };

const nameOf = (tool: Json): string => asString(asObject(tool).name) ?? "";
const compare = (a: string, b: string): number => (a < b ? -1 : a > b ? 1 : 0);

export function hashMetadata(listed: readonly Json[], capabilities: JsonObject): Hashed<Metadata> {
  const tools = listed.filter(isObject).flatMap((tool): ToolMetadata[] => {
    const rest = Object.keys(tool).filter((field) => tool[field] !== null && !HASHED_FIELDS.includes(field));
    if (rest.length === 0) return [];
    return [{ ...Object.fromEntries(rest.map((field) => [field, tool[field] ?? null])), name: nameOf(tool) }];
  });
  const sorted = tools.map((tool) => ({ tool, text: canonical(tool) }));
  sorted.sort((a, b) => compare(a.tool.name, b.tool.name) || compare(a.text, b.text));
  return hashValue({ capabilities, tools: sorted.map(({ tool }) => tool) });
}

/** Of the first list or the confirming one. Null when the observation was made without keeping metadata. */
export function metadataOf(
  { handshake }: Pick<Observation, "handshake">,
  list: Observation["list"],
): Hashed<Metadata> | null {
  const capabilities = handshake?.declaredCapabilities;
  return capabilities ? hashMetadata(list?.tools ?? [], capabilities) : null;
}

export function metadataByName({ tools }: Metadata): Map<string, ToolMetadata[]> {
  const byName = new Map(tools.map(({ name }): [string, ToolMetadata[]] => [name, []]));
  for (const tool of tools) byName.get(tool.name)?.push(tool);
  return byName;
}

/** Puts the fields back on hashed definitions. Tools that share a name take theirs in turn. */
export function withMetadata(definitions: Json[], metadata: Metadata | null): Json[] {
  if (!metadata) return definitions;
  const byName = metadataByName(metadata);
  return definitions.map((definition) => {
    if (!isObject(definition)) return definition;
    const { name: _, ...rest } = byName.get(nameOf(definition))?.pop() ?? { name: "" };
    return { ...definition, ...rest };
  });
}

const ID_KEY =
  /(?:req(?:uest)?|trace|span|session|correlation|invocation|instance|call|run)[-_.]?(?:id|uuid)$|nonce$|traceparent$/i;
const ID = /^[\w.:=+/-]{1,80}$/;
const TIME_KEY = /(?:[Tt]ime(?:stamp)?|[Dd]ate|[a-z]At|[_-]at|\bts|\bnow)(?:_?(?:[Mm]s|[Ss]econds))?$/;
const TIME =
  /\b\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?|\b\w{3}, \d\d \w{3} \d{4} [\d:]{8} GMT/g;
/** Seconds or milliseconds since 1970, in the years 2020 to 2033. */
const EPOCH_TIME = /^1[6-9]\d{8}(?:\d{3}|\.\d+)?$/;
const VARYING = "(varies)";

function isIdOrTime(text: string, key: string): boolean {
  if (ID_KEY.test(key)) return ID.test(text);
  return EPOCH_TIME.test(text) || (TIME_KEY.test(key) && /^[\d.:-]+$/.test(text));
}

/** A copy with `(varies)` in place of each request id and time, which say nothing of what is offered. */
export function withoutIdsAndTimes<Value extends Json>(value: Value): Value {
  const blanked = (item: Json, key: string): Json => {
    if (Array.isArray(item)) return item.map((member) => blanked(member, key));
    if (isObject(item)) return Object.fromEntries(Object.entries(item).map(([k, v]) => [k, blanked(v, k)]));
    if (item === null || typeof item === "boolean" || key === "name") return item;
    if (isIdOrTime(String(item), key.slice(-40))) return VARYING;
    return typeof item === "string" ? item.replace(TIME, VARYING) : item;
  };
  return blanked(value, "") as Value;
}
