import { hostOf, type JsonObject } from "@mcp-trust/core";
import { sha256 } from "@mcp-trust/drift";
import type { Database } from "../db/database.ts";
import { NOW } from "../schedule/schedule.ts";

const A_DAY_AGO = `${NOW} - interval '1 day'`;

export interface DocumentKey {
  /** Who reads it. A server chooses the URL, so no part of that can keep two readers apart. */
  reader: "oauth" | "card";
  url: URL;
}

const digestOf = ({ reader, url }: DocumentKey): string => sha256(`${reader} ${url.href}`);

/** What another endpoint's probe fetched in the last day: undefined for nothing. */
export async function sharedDocument(
  db: Database,
  key: DocumentKey,
  endpointId: string,
): Promise<JsonObject | "not_found" | undefined> {
  const [row] = await db.prepared<{ body: string | null }>(
    `select body from documents where url_digest = $1 and fetched_for <> $2 and fetched_at > ${A_DAY_AGO}`,
    [digestOf(key), endpointId],
  );
  return row && (row.body === null ? "not_found" : JSON.parse(row.body));
}

export async function shareDocument(
  db: Database,
  key: DocumentKey,
  endpointId: string,
  body: JsonObject | null,
): Promise<void> {
  await db.write((tx) =>
    tx.prepared(
      `with expired as (delete from documents where fetched_at < ${A_DAY_AGO} and url_digest <> $1)
       insert into documents (url_digest, host, fetched_for, fetched_at, body)
       select $1, $2, id, ${NOW}, $4 from endpoints where id = $3 and not exists (select from opt_outs where host = $2)
       on conflict (url_digest) do update
         set fetched_for = excluded.fetched_for, fetched_at = excluded.fetched_at, body = excluded.body`,
      [digestOf(key), hostOf(key.url), endpointId, body && JSON.stringify(body)],
    ),
  );
}
