// The log commits to what these give. A change to their result for a stored event would look like a forgery.
import type { JsonObject } from "@mcp-trust/core";
import type { events } from "../db/schema.ts";
import { fitFields } from "./fit.ts";

export const BRIEF_FACTS_BYTES = 26_000;

/** What feeds show of an event's facts, and what is kept of them for good. */
export function keptFacts(facts: JsonObject): JsonObject {
  return fitFields(facts, BRIEF_FACTS_BYTES);
}

/** All that is published of an event but its diff and its seal. */
export function eventFields(event: typeof events.$inferSelect) {
  const { id, kind, severity, sentence, host, url, names } = event;
  return {
    id,
    at: event.at.toISOString(),
    kind,
    severity,
    sentence,
    group: event.groupKey,
    host,
    endpointId: kind === "a2a" ? null : event.owner,
    url,
    names,
    capabilities: event.capabilities,
    ...event.facts,
  };
}
