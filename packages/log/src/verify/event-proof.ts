// Whether a published event or first sight is the one that its entry commits to.
import type { Json, JsonObject } from "@mcp-trust/core";
import { canonical } from "@mcp-trust/drift";
import { type Entry, eventDigest, formDigest, type Seal, sightDigest } from "../entry.ts";
import { eventShape } from "./published.ts";

/** A feed never cuts a field whose JSON is shorter than this. */
const SHORTEST_CUT = 1000;

function isOf(entry: Entry, digest: Buffer, at: string, { late }: Seal): boolean {
  return entry.digest.equals(digest) && (late || entry.at.getTime() === Date.parse(at));
}

export function isLoggedSight(sight: JsonObject, seal: Seal, entry: Entry): boolean {
  return isOf(entry, sightDigest(sight, seal), String(sight.at), seal);
}

/** For an event that a feed has not cut. A field may be in its short form, if the event says so. */
export function isLoggedEvent(json: JsonObject, entry: Entry): boolean {
  const { at, correctedFrom, abridged, omitted, seal } = eventShape.safeParse(json).data ?? {};
  if (!at || !seal) return false;
  // A correction only ever moves a time back.
  if (correctedFrom && Date.parse(correctedFrom) < Date.parse(at)) return false;
  const hasForms = Object.entries({ changes: [], ...seal.forms }).every(([name, [whole, short]]) => {
    if (name === "changes" && json.changes === null) return true;
    const isShort = name === "changes" ? abridged : omitted?.[name] !== undefined;
    return formDigest(json[name] ?? null) === (isShort ? short : whole);
  });
  const loggedAt = correctedFrom ?? at;
  return hasForms && isOf(entry, eventDigest({ ...json, at: loggedAt }, seal), loggedAt, seal);
}

function isStartOf(part: Json | undefined, whole: Json | undefined): boolean {
  if (typeof part === "string" && typeof whole === "string") return whole.startsWith(part.replace(/…$/, ""));
  if (!Array.isArray(part) || !Array.isArray(whole)) return false;
  return canonical(part) === canonical(whole.slice(0, part.length));
}

/** A feed's copy, with the fields that it cut taken from the event's own file. Null if they differ. */
export function uncut(copy: JsonObject, own: JsonObject): JsonObject | null {
  const [cut = [], cutForGood = []] = [copy, own].map(({ omitted }) => Object.keys(omitted ?? {}));
  const isLong = (name: string): boolean =>
    cutForGood.includes(name) || Buffer.byteLength(canonical(own[name] ?? null)) >= SHORTEST_CUT;
  if (!cut.every((name) => isLong(name) && isStartOf(copy[name], own[name]))) return null;
  const restored = Object.fromEntries(cut.map((name) => [name, own[name] ?? null]));
  return { ...copy, ...restored, omitted: own.omitted ?? {} };
}
