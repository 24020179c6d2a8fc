import { asObject, asString, clip, storable } from "@mcp-trust/core";
import { listKey, type Texts } from "@mcp-trust/judge/record";
import { sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { loadTexts } from "../rounds/texts.ts";
import { listingsOf } from "./reading.ts";
import { indexWords } from "./search-terms.ts";

/** After the listings of these endpoints have changed. */
export async function indexListings(tx: Queries, touched: { id: string; url: string }[]): Promise<void> {
  const ids = touched.map(({ id }) => id);
  const claims = await listingsOf(tx, ids);
  const entries = touched.map(({ id, url }) => {
    const own = (claims.get(id) ?? []).filter(({ status }) => status !== "deleted");
    const titles = own.map(({ entry }) => storable(clip(asString(entry.server.title) ?? "", 100)));
    const texts = [url.replace(/^https?:/, ""), ...own.map(({ name }) => name), ...titles];
    return { title: titles[0] || null, words: indexWords(texts) };
  });
  await tx.orm.execute(sql`
    insert into search_entries (endpoint_id, title, listing_words)
    select id, title, words::tsvector from unnest(${sql.param(ids)}::text[],
      ${sql.param(entries.map(({ title }) => title))}::text[],
      ${sql.param(entries.map(({ words }) => words))}::text[]) as given (id, title, words)
    on conflict (endpoint_id) do update set title = excluded.title, listing_words = excluded.listing_words`);
}

/** This runs beside probes that are being timed, so a huge list is read only in part. */
const PARSED_LENGTH = 2_000_000;

function toolNames(digest: string, texts: Texts): string[] {
  const members: string[] = JSON.parse(texts.get(listKey(digest)) ?? "[]");
  let length = 0;
  return members.flatMap((member) => {
    const text = texts.get(member) ?? "null";
    length += text.length;
    return length > PARSED_LENGTH ? [] : (asString(asObject(JSON.parse(text)).name) ?? []);
  });
}

/** After an endpoint's tool list has changed and has been saved. */
export async function indexTools(
  tx: Queries,
  endpointId: string,
  digest: string,
  fresh: Texts,
): Promise<void> {
  const texts = fresh.has(listKey(digest)) ? fresh : await loadTexts(tx, [listKey(digest)]);
  await tx.prepared(
    `insert into search_entries (endpoint_id, tool_words) values ($1, $2::tsvector)
     on conflict (endpoint_id) do update set tool_words = excluded.tool_words`,
    [endpointId, indexWords(toolNames(digest, texts))],
  );
}
