import { plural } from "@mcp-trust/core";
import { quoted } from "../rules/rule.ts";
import type { EntrySeen, Head, Silence } from "../seen.ts";
import { mediaTypeOf } from "../standard.ts";
import type { Entry } from "./catalog-entries.ts";
import type { Reader } from "./reader.ts";

/** What an answer says of an entry's URL. A limit or a refusal of ours says nothing. */
export function linkOf({ type }: Entry, answer: Head | Silence): EntrySeen["link"] {
  if ("failure" in answer) {
    const isOurs = answer.kind === "limit" || answer.kind === "barred";
    return isOurs ? { unasked: answer.failure } : { failure: answer.failure };
  }
  if (answer.status === 429) return { unasked: "the host asked us to slow down" };
  if (answer.status !== 200) return { failure: `it answers HTTP ${answer.status}` };
  const served = mediaTypeOf(answer.headers["content-type"]);
  return served === type ? "sound" : { failure: `it is served as ${quoted(served)}, not ${quoted(type)}` };
}

/** Asks for each URL that nothing else needed. No body is read: an entry may be a dataset. */
export async function followLinks(reader: Reader, entries: Entry[]): Promise<void> {
  const heads = new Map<string, Head | Silence>();
  for (const entry of entries) {
    const { url, type } = entry;
    if (url === null) continue;
    const accept = /^[\w.+-]+\/[\w.+-]+$/.test(type) ? `${type}, */*;q=0.1` : "*/*";
    const answer =
      reader.known(url) ?? heads.get(url) ?? (await reader.head(url, { method: "GET", headers: { accept } }));
    heads.set(url, answer);
    entry.seen.link = linkOf(entry, answer);
  }
}

/** A line for each reason that kept links from being asked. */
export function unaskedLinks(entries: Entry[]): string[] {
  const counts = new Map<string, number>();
  for (const { seen } of entries) {
    const why = typeof seen.link === "object" && seen.link && "unasked" in seen.link && seen.link.unasked;
    if (why) counts.set(why, (counts.get(why) ?? 0) + 1);
  }
  return [...counts].slice(0, 10).map(([why, count]) => `${plural(count, "link")} in the catalog: ${why}`);
}
