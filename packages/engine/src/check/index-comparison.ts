import { formatDuration, type IndexComparison, type Json, masked, type TypedUrl } from "@mcp-trust/core";
import { type HashedList, hashTools, shortHash } from "@mcp-trust/drift";
import { toolChanges, toolLabel, worstFirst } from "@mcp-trust/judge";
import type { Measurement } from "./measure.ts";

/** What an index saw at a URL. */
export interface IndexedLists {
  /** The newest first. */
  versions: { hash: string; digest: string | null; lastSeenAt: string }[];
  /** Those of the newest version. */
  tools: Json[];
  /** Tools that differed between two lists that the index read moments apart. */
  unstableTools: string[];
}

export type IndexListsAnswer = IndexedLists | { notChecked: string };

/** A version from before the index kept whole digests has only its hash. */
export function isListOf(
  { hash, digest }: { hash: string; digest: string | null },
  list: HashedList,
): boolean {
  return digest === null ? hash === shortHash(list.digest) : digest === list.digest;
}

function uncompared(status: "signed_in" | "not_compared", summary: string): IndexComparison {
  return { status, summary, toolsHash: null, seenAt: null, changes: [] };
}

/** Both lists of a look count: a server could show its other tools only once. */
function wholeLists({ observation, verdict, list, confirmingList }: Measurement): HashedList[] {
  if (verdict.state !== "live" || !list || !observation.list?.complete) return [];
  return confirmingList && observation.confirmingList?.complete ? [list, confirmingList] : [list];
}

/** Whether the index was shown what we were. */
export function compareWithIndex(
  target: TypedUrl,
  measurement: Measurement,
  indexed: IndexListsAnswer,
): IndexComparison {
  const { at, signedIn } = measurement.observation;
  const shown = wholeLists(measurement);
  if (signedIn) return uncompared("signed_in", "the index never signs in");
  if (shown.length === 0) return uncompared("not_compared", "no whole tool list was read");
  if ("notChecked" in indexed) return uncompared("not_compared", indexed.notChecked);
  const [newest] = indexed.versions;
  if (!newest) return uncompared("not_compared", "the index has never read its tools");

  const ageOf = (time: string): string => `${formatDuration(Date.parse(at) - Date.parse(time))} ago`;
  const about = { toolsHash: newest.hash, seenAt: newest.lastSeenAt, changes: [] };
  // Our own lists have any token in the URL masked.
  const theirs = hashTools(masked(indexed.tools, target));
  const versionOf = (list: HashedList) =>
    list.digest === theirs.digest ? newest : indexed.versions.find((version) => isListOf(version, list));
  const unseen = shown.filter((list) => !versionOf(list));
  const looked = ageOf(newest.lastSeenAt);

  if (unseen.length === 0) {
    const earlier = shown.map(versionOf).find((version) => version !== newest);
    if (!earlier) return { status: "same", summary: `The index saw the same list ${looked}.`, ...about };
    const summary = `The index saw this list ${ageOf(earlier.lastSeenAt)}, and another one ${looked}.`;
    return { status: "earlier", summary, ...about };
  }

  const found = unseen.flatMap((list) => toolChanges(theirs, list));
  const changes = worstFirst([...new Map(found.map((change) => [JSON.stringify(change), change])).values()]);
  const isNoise = changes.every(
    ({ tool, severity }) => severity !== "review" && indexed.unstableTools.includes(toolLabel(tool ?? "")),
  );
  if (changes.length > 0 && isNoise) {
    const summary = `The index saw the same list ${looked}, but for tools that change with each request.`;
    return { status: "unstable", summary, ...about, changes };
  }
  const hashes = [...new Set(unseen.map(({ digest }) => shortHash(digest)))].join(" and ");
  const summary = `The index has never seen this list (${hashes}). It saw ${newest.hash} ${looked}, so a release since then would look the same.`;
  return { status: "differs", summary, ...about, changes };
}
