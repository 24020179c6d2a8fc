import { parseHost, storable } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import { CAPABILITIES, EVENT_KINDS, SEVERITIES } from "@mcp-trust/judge";
import { addressesIn } from "@mcp-trust/sources/pasted";
import type { EventFilter } from "@mcp-trust/store";
import { BadParameter } from "../site.ts";
import { timeParameter } from "./time-parameter.ts";

const MAX_VALUES = 200;

/** A filter's values: repeated, or with commas between them. A URL may hold commas, so it stands alone. */
function valuesOf<Value>(
  query: URLSearchParams,
  name: string,
  expected: string,
  read: (text: string) => Value | null | undefined,
): Value[] | undefined {
  const texts = query.getAll(name).flatMap((text) => (text.includes("://") ? [text] : text.split(",")));
  if (texts.length > MAX_VALUES) throw new BadParameter(`${name} takes at most ${MAX_VALUES} values`);
  const values = texts.map((text) => {
    const value = text.trim() === "" ? null : read(text.trim());
    if (value === null || value === undefined) throw new BadParameter(`${name} must be ${expected}`);
    return value;
  });
  return values.length > 0 ? values : undefined;
}

function choices<Value extends string>(query: URLSearchParams, name: string, all: readonly Value[]) {
  return valuesOf(query, name, `one of ${all.join(", ")}`, (text) => all.find((value) => value === text));
}

function endpointId(text: string): string | null {
  if (/^[0-9a-f]{20}$/.test(text)) return text;
  const [address] = addressesIn(text);
  return address ? endpointIdOf(address.normalised) : null;
}

function eventId(query: URLSearchParams, name: string): number | undefined {
  const text = query.get(name);
  if (text !== null && !/^\d{1,15}$/.test(text)) throw new BadParameter(`${name} must be an event id, or 0`);
  return text === null ? undefined : Number(text);
}

/** For the OpenAPI document. The filters take several values, repeated or with commas between them. */
export const EVENT_PARAMETERS: Record<string, string> = {
  kind: `Any of ${EVENT_KINDS.join(", ")}`,
  severity: `Any of ${SEVERITIES.join(", ")}`,
  capability: `Any of ${CAPABILITIES.join(", ")}: events that bring it`,
  host: "Host names",
  name: "Registry names",
  endpoint: "Endpoint ids or URLs",
  after: "Only events above this id, the oldest first",
  since: "A day or a time: only events from then on",
  until: "Only events before this time, or up to the end of this day",
};

export function readEventFilter(query: URLSearchParams): EventFilter {
  return {
    kinds: choices(query, "kind", EVENT_KINDS),
    severities: choices(query, "severity", SEVERITIES),
    capabilities: choices(query, "capability", CAPABILITIES),
    hosts: valuesOf(query, "host", "a host name", parseHost),
    names: valuesOf(query, "name", "a registry name", storable),
    endpointIds: valuesOf(query, "endpoint", "an endpoint's id or URL", endpointId),
    after: eventId(query, "after"),
    since: timeParameter(query, "since", "start"),
    until: timeParameter(query, "until", "end"),
  };
}
