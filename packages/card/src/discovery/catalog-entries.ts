import { asArray, asObject, asString, type Json, type JsonObject, plural } from "@mcp-trust/core";
import { type Body, type CardSeen, type CatalogSeen, type EntrySeen, objectIn } from "../seen.ts";
import { CATALOG_TYPE, mediaTypeOf } from "../standard.ts";
import { resolved } from "./find-catalog.ts";

const MAX_DEPTH = 4;
const MAX_CATALOGS = 20;
export const MAX_CARDS = 50;

/** One entry of a catalog, and the place for what is learnt of it. */
export interface Entry {
  catalog: CatalogSeen;
  pointer: string;
  identifier: string;
  type: string;
  /** Null when it has none that may be asked. */
  url: string | null;
  data: Json | undefined;
  seen: EntrySeen;
}

export function entriesIn(catalog: JsonObject | null): Json[] {
  return asArray(catalog?.entries);
}

/** Reads a catalog's entries, and gives each its place in `catalog.entries`. */
function openEntries(catalog: CatalogSeen, unasked: string): Entry[] {
  const leaks = new Set(catalog.body.kind === "json" ? catalog.body.leaks.map(({ pointer }) => pointer) : []);
  return entriesIn(objectIn(catalog.body)).map((item, at) => {
    const { identifier, type, url: written, data } = asObject(item);
    const pointer = `/entries/${at}`;
    const url = typeof written === "string" ? resolved(written, catalog.home) : null;
    const isSecret = leaks.has(`${pointer}/url`);
    const isBad = url === null && catalog.home !== null;
    const link = isBad
      ? { failure: "it is no URL" }
      : { unasked: isSecret ? "it holds a credential" : unasked };
    const seen: EntrySeen = { link: written === undefined ? null : link, card: null };
    catalog.entries.push(seen);
    return {
      catalog,
      pointer,
      identifier: asString(identifier) ?? "",
      type: mediaTypeOf(asString(type) ?? ""),
      url: isSecret ? null : url,
      data,
      seen,
    };
  });
}

/** An entry's `data`, as a document of its own. */
function inlineDocument({ catalog, pointer, data = null }: Entry) {
  const prefix = `${pointer}/data`;
  const leaks = (catalog.body.kind === "json" ? catalog.body.leaks : [])
    .filter((leak) => leak.pointer.startsWith(prefix))
    .map((leak) => ({ ...leak, pointer: leak.pointer.slice(prefix.length) }));
  const subject = `${catalog.subject}${catalog.head || catalog.route === "file" ? "#" : ""}${prefix}`;
  return { subject, home: catalog.home, body: { kind: "json", value: data, leaks } satisfies Body };
}

export function inlineCard(entry: Entry): CardSeen {
  return { ...inlineDocument(entry), route: "inline", hosting: null, listedAs: entry.identifier };
}

/** Opens catalogs and those nested in them, each once. `fetchNested` is null where nothing may be asked. */
export async function openCatalogs(
  roots: CatalogSeen[],
  unasked: string,
  fetchNested: ((entry: Entry) => Promise<CatalogSeen | null>) | null,
): Promise<{ catalogs: CatalogSeen[]; entries: Entry[]; notChecked: string[] }> {
  const queue = roots.map((catalog) => ({ catalog, depth: 1 }));
  const visited = new Set(roots.flatMap(({ home, head }) => [home, head?.url]));
  const entries: Entry[] = [];
  let [repeats, beyond] = [0, 0];
  for (const { catalog, depth } of queue) {
    for (const entry of openEntries(catalog, unasked)) {
      entries.push(entry);
      const isInline = entry.data !== undefined;
      if (entry.type !== CATALOG_TYPE || (!isInline && (entry.url === null || !fetchNested))) continue;
      if (!isInline && visited.has(entry.url)) repeats++;
      else if (depth === MAX_DEPTH || queue.length >= MAX_CATALOGS) beyond++;
      else {
        visited.add(entry.url);
        const nested: CatalogSeen | null | undefined = isInline
          ? { ...inlineDocument(entry), route: "nested", head: null, entries: [] }
          : await fetchNested?.(entry);
        if (nested) queue.push({ catalog: nested, depth: depth + 1 });
      }
    }
  }
  const notChecked = [
    repeats > 0 && `${plural(repeats, "link")} to a catalog that was read already, such as itself`,
    beyond > 0 &&
      `${plural(beyond, "nested catalog")} past our limits of ${MAX_DEPTH} levels and ${MAX_CATALOGS} catalogs`,
  ].filter((line) => line !== false);
  return { catalogs: queue.map(({ catalog }) => catalog), entries, notChecked };
}
