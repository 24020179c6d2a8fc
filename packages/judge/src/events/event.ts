import { clip, type JsonObject } from "@mcp-trust/core";
import { type HashedList, shortHash, toolsByName } from "@mcp-trust/drift";
import { type Change, type Severity, worstSeverity } from "../changes/index.ts";

export const EVENT_KINDS = [
  "tools",
  "instructions",
  "metadata",
  "a2a",
  "server_card",
  "url",
  "gating",
  "authorization_server",
  "payment",
  "listing_status",
  "grade",
  "availability",
] as const;
export type EventKind = (typeof EVENT_KINDS)[number];

/** An event before the store gives it an id, a time and a subject. */
export interface EventDraft {
  kind: EventKind;
  severity: Severity;
  sentence: string;
  /** The published fields that belong to its kind. */
  facts: JsonObject;
  changes: Change[];
}

/** A tool's name as it is stored and published outside its definition. */
export function toolLabel(name: string): string {
  return clip(name, 200);
}

export function hashOrNull(digest: string | null): string | null {
  return digest === null ? null : shortHash(digest);
}

/** An event with no typed changes. */
export function draft(kind: EventKind, severity: Severity, sentence: string, facts: JsonObject): EventDraft {
  return { kind, severity, sentence, facts, changes: [] };
}

/** An event made of typed changes takes the worst of them. They come worst first. */
export function draftOf(kind: EventKind, changes: Change[], facts: JsonObject): EventDraft {
  const more = changes.length > 1 ? ` (and ${changes.length - 1} more)` : "";
  const severity = worstSeverity(changes.map((change) => change.severity));
  return { kind, severity, sentence: (changes[0]?.sentence ?? "") + more, facts, changes };
}

/** What stands for all the definitions that a list holds under each name. */
export function digestsByName(list: HashedList): Map<string, string> {
  return new Map(
    [...toolsByName(list)].map(([name, tools]) => [name, tools.map(({ digest }) => digest).join()]),
  );
}

/** The tool names whose definitions differ between two lists. */
export function differingNames(before: HashedList, after: HashedList): Set<string> {
  const [old, now] = [digestsByName(before), digestsByName(after)];
  return new Set([...old.keys(), ...now.keys()].filter((name) => old.get(name) !== now.get(name)));
}

export function listFacts(before: HashedList, after: HashedList, names: Iterable<string>): JsonObject {
  const [old, now] = [toolsByName(before), toolsByName(after)];
  const sorted = [...names].sort();
  const those = (inOld: boolean, inNew: boolean): string[] =>
    sorted.filter((name) => old.has(name) === inOld && now.has(name) === inNew).map(toolLabel);
  return {
    oldHash: shortHash(before.digest),
    newHash: shortHash(after.digest),
    added: those(false, true),
    removed: those(true, false),
    changed: those(true, true),
  };
}
