import { DAY, type Json } from "@mcp-trust/core";
import {
  canonical,
  type HashedList,
  type Metadata,
  metadataByName,
  sha256,
  shortHash,
  TOOLS_RECIPE,
  withoutIdsAndTimes,
} from "@mcp-trust/drift";
import { digestsByName, toolLabel } from "../events/event.ts";

export const PIN_STATUSES = [
  "first_seen",
  "unchanged",
  "changed",
  "changed_earlier",
  "not_recorded",
] as const;
const MAX_PINNED_TOOLS = 2000;
/** As long as the index warns of a change. */
export const CHANGE_WARNS_MS = 7 * DAY;

/** Tools by the hash of their name, each with the hash of its definition. */
export type BlindTools = Record<string, string>;

/** All that is kept of a server that the registry does not list. */
export interface BlindPin {
  recipe: number;
  tools: BlindTools;
  /** The same for the rest of each tool, and for the capabilities. Absent from the first release's pins. */
  metadata?: BlindTools;
  change?: { at: string; added: string[]; changed: string[]; removed: number };
}

export interface PinNews {
  status: (typeof PIN_STATUSES)[number];
  changedAt?: string;
  added: string[];
  changed: string[];
  removed: number;
}

export function noChange(status: PinNews["status"]): PinNews {
  return { status, added: [], changed: [], removed: 0 };
}

/** No salted name looks like this. */
const CAPABILITIES = "capabilities";

const salt = (url: string, text: string): string => shortHash(sha256(JSON.stringify([url, text])));

/**
 * Hashes a list's tools, and says which name each hash stands for. The URL salts them, so that a
 * dump of the pins cannot be matched against known tools. Null when there are too many.
 */
export function blindTools(url: string, list: HashedList, confirming: HashedList) {
  const [first, second] = [digestsByName(list), digestsByName(confirming)];
  const all = new Set([...first.keys(), ...second.keys()]);
  if (all.size > MAX_PINNED_TOOLS) return null;
  const salted = (text: string): string => salt(url, text);
  const [tools, names]: [BlindTools, Record<string, string>] = [{}, {}];
  for (const name of all) {
    const [once, again] = [first.get(name), second.get(name)];
    // A definition that differs from one read to the next is one change, not a new one each time.
    tools[salted(name)] = once === again ? salted(once ?? "") : "unstable";
    names[salted(name)] = toolLabel(name);
  }
  return { tools, names };
}

/** The same for the metadata of the two reads. */
export function blindMetadata(url: string, metadata: Metadata, confirming: Metadata): BlindTools {
  const hashOf = (value: Json = []): string => salt(url, canonical(withoutIdsAndTimes(value)));
  const [first, second] = [metadataByName(metadata), metadataByName(confirming)];
  const blind: BlindTools = { [CAPABILITIES]: hashOf(metadata.capabilities) };
  for (const name of new Set([...first.keys(), ...second.keys()])) {
    const [once, again] = [hashOf(first.get(name)), hashOf(second.get(name))];
    blind[salt(url, name)] = once === again ? once : "unstable";
  }
  return blind;
}

/** Changes within a week add up, so that a second, harmless one does not bury the first. */
export function followPin(
  known: BlindPin | null,
  tools: BlindTools,
  at: string,
  metadata?: BlindTools,
): { pin: BlindPin; news: PinNews } {
  const pin = { recipe: TOOLS_RECIPE, tools, metadata };
  if (known?.recipe !== TOOLS_RECIPE) return { pin, news: noChange("first_seen") };
  const hasOtherMetadata = (name: string): boolean =>
    !!known.metadata && !!metadata && known.metadata[name] !== metadata[name];
  const differing = Object.keys(tools).filter(
    (name) => known.tools[name] !== tools[name] || hasOtherMetadata(name),
  );
  const removed = Object.keys(known.tools).filter((name) => !(name in tools)).length;
  const hasChanged = differing.length + removed > 0 || hasOtherMetadata(CAPABILITIES);
  let { change } = known;
  if (hasChanged) {
    const recent = change && Date.parse(at) - Date.parse(change.at) < CHANGE_WARNS_MS ? change : undefined;
    const withRecent = (names: string[], earlier: string[] = []): string[] =>
      [...new Set([...names, ...earlier])].filter((name) => name in tools);
    const added = differing.filter((name) => !(name in known.tools));
    const changed = differing.filter((name) => name in known.tools);
    change = {
      at,
      added: withRecent(added, recent?.added),
      changed: withRecent(changed, recent?.changed),
      removed: removed + (recent?.removed ?? 0),
    };
  }
  if (!change) return { pin, news: noChange("unchanged") };
  const { at: changedAt, ...details } = change;
  return {
    pin: { ...pin, change },
    news: { status: hasChanged ? "changed" : "changed_earlier", changedAt, ...details },
  };
}
