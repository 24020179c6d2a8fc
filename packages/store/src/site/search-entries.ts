import { asObject, asString, clip, type JsonObject, storable } from "@mcp-trust/core";
import { listKey, type Texts } from "@mcp-trust/judge/record";
import { and, eq, gt, sql } from "drizzle-orm";
import { inPages } from "../db/batches.ts";
import type { Queries } from "../db/database.ts";
import { endpoints, records } from "../db/schema.ts";
import { loadTexts } from "../rounds/texts.ts";
import { type ListingRow, listingsOf } from "./reading.ts";
import { searchEntries } from "./schema.ts";
import { TEXT_FIELD_NAMES, TEXT_FIELDS, type TextField } from "./search-terms.ts";
import { indexWords, queryWords } from "./search-words.ts";

const MAX_NAME_WORDS = 4000;
const MAX_DESCRIPTION_LENGTH = 600;
const MAX_TOOLS = 1000;
/** A tool's description says what it does at the start. The rest would swell an export's search.json. */
const TOOL_DESCRIPTION_LENGTH = 160;
const MAX_TOOL_DESCRIPTION_WORDS = 400;

function wordsOf(texts: string[], most = MAX_NAME_WORDS): string[] {
  return indexWords(texts.map((text) => text.slice(0, 300)).join(" ")).slice(0, most);
}

/** The text of a `tsvector`. Each field has a position of its own, since a position holds one weight. */
function vectorOf(fields: Partial<Record<TextField, string[]>>): string {
  return TEXT_FIELD_NAMES.flatMap(
    (field, at) => fields[field]?.map((word) => `'${word}':${at + 1}${TEXT_FIELDS[field][1]}`) ?? [],
  ).join(" ");
}

function listingEntry(url: string, listings: ListingRow[]) {
  const own = listings.filter(({ status }) => status !== "deleted");
  const claimed = (key: string, most: number): string[] =>
    own.map(({ entry }) => storable(clip(asString(entry.server[key]) ?? "", most)));
  const [names, titles] = [own.map(({ name }) => name), claimed("title", 100)];
  const descriptions = new Set(claimed("description", MAX_DESCRIPTION_LENGTH));
  const description = clip([...descriptions].join(" ").trim(), MAX_DESCRIPTION_LENGTH);
  const shortNames = [...titles, ...names.map((name) => name.slice(name.indexOf("/") + 1))].map(queryWords);
  const words = vectorOf({
    name: wordsOf([...names, ...titles]),
    description: indexWords(description),
    address: wordsOf([url.replace(/^https?:/, "")]),
    wholeName: shortNames
      .filter(({ length }) => length === 1)
      .flat()
      .slice(0, MAX_NAME_WORDS),
  });
  return { title: titles[0] || null, description, words };
}

/** After the listings of these endpoints have changed. */
export async function indexListings(tx: Queries, touched: { id: string; url: string }[]): Promise<void> {
  const ids = touched.map(({ id }) => id);
  const claims = await listingsOf(tx, ids);
  const entries = touched.map(({ id, url }) => listingEntry(url, claims.get(id) ?? []));
  await tx.orm.execute(sql`
    insert into search_entries (endpoint_id, title, description, listing_words, is_stale)
    select id, title, description, words::tsvector, false from unnest(${sql.param(ids)}::text[],
      ${sql.param(entries.map(({ title }) => title))}::text[],
      ${sql.param(entries.map(({ description }) => description))}::text[],
      ${sql.param(entries.map(({ words }) => words))}::text[]) as given (id, title, description, words)
    on conflict (endpoint_id) do update set title = excluded.title, description = excluded.description,
      listing_words = excluded.listing_words, is_stale = false`);
}

/** This runs beside probes that are being timed, so a huge list is read only in part. */
const PARSED_LENGTH = 2_000_000;

function toolsOf(digest: string, texts: Texts): JsonObject[] {
  const members: string[] = JSON.parse(texts.get(listKey(digest)) ?? "[]");
  let length = 0;
  return members.slice(0, MAX_TOOLS).flatMap((member) => {
    const text = texts.get(member) ?? "null";
    length += text.length;
    return length > PARSED_LENGTH ? [] : [asObject(JSON.parse(text))];
  });
}

/** After an endpoint's tool list has changed and has been saved. */
export async function indexTools(
  tx: Queries,
  endpointId: string,
  digest: string,
  fresh: Texts,
): Promise<void> {
  const tools = toolsOf(digest, fresh.has(listKey(digest)) ? fresh : await loadTexts(tx, [listKey(digest)]));
  const all = (key: string, most: number): string[] =>
    tools.flatMap((tool) => asString(tool[key]) ?? []).map((text) => storable(clip(text.trim(), most)));
  const names = all("name", 128);
  const words = vectorOf({
    toolName: wordsOf(names),
    toolDescription: wordsOf(all("description", TOOL_DESCRIPTION_LENGTH), MAX_TOOL_DESCRIPTION_WORDS),
  });
  await tx.prepared(
    `insert into search_entries (endpoint_id, tool_names, tool_words) values ($1, $2::text[], $3::tsvector)
     on conflict (endpoint_id) do update set tool_names = excluded.tool_names, tool_words = excluded.tool_words`,
    [endpointId, names, words],
  );
}

/** After rows of an earlier version have come in: by a migration, a restore, or out of the opt-out archive. */
export async function rebuildStaleEntries(tx: Queries): Promise<void> {
  const read = (after: string) =>
    tx.orm
      .select({ id: endpoints.id, url: endpoints.url, record: records.record })
      .from(searchEntries)
      .innerJoin(endpoints, and(eq(endpoints.id, searchEntries.endpointId), gt(endpoints.id, after)))
      .leftJoin(records, and(eq(records.endpointId, endpoints.id), gt(records.endpointId, after)))
      .where(and(searchEntries.isStale.getSQL(), gt(searchEntries.endpointId, after)))
      .orderBy(searchEntries.endpointId)
      .limit(500);
  for await (const stale of inPages(read, ({ id }) => id)) {
    await indexListings(tx, stale);
    for (const { id, record } of stale) {
      const digest = record?.verdict.tools?.digest;
      if (digest) await indexTools(tx, id, digest, new Map());
    }
  }
}
