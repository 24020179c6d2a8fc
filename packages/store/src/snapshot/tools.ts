import { LIST_PREFIX } from "@mcp-trust/judge/record";
import { sql } from "drizzle-orm";
import { inPages } from "../db/batches.ts";
import type { Database, Queries } from "../db/database.ts";
import { loadTexts } from "../rounds/texts.ts";
import type { IdRange } from "../site/stamps.ts";

const ENDPOINTS_AT_ONCE = 100;
const TEXT_BYTES_AT_ONCE = 8_000_000;

type Owner = { id: string; url: string; toolsHash: string; key: string | null };

export interface CurrentTools extends Omit<Owner, "key"> {
  /** Each as its canonical JSON, under the digest of that. */
  tools: { digest: string; text: string }[];
}

async function readBatch(tx: Queries, { after, upTo }: IdRange): Promise<CurrentTools[]> {
  const { rows } = await tx.orm.execute<Owner>(sql`
    select id, url, tools_hash as "toolsHash", key from (
      select *, sum(bytes) over (order by id) - bytes as bytes_before
      from (
        select id, url, tools_hash from endpoints
        where id > ${after} and id <= ${upTo} and left_at is null and tools_hash is not null
        order by id limit ${ENDPOINTS_AT_ONCE}
      ) listed, lateral (
        select coalesce(sum(bytes), 0) as bytes,
          min(key) filter (where starts_with(key, ${LIST_PREFIX} || tools_hash)) as key
        from text_uses where owner = id
      ) used
    ) sized where bytes_before < ${TEXT_BYTES_AT_ONCE} order by id`);
  const texts = await loadTexts(
    tx,
    rows.flatMap(({ key }) => key ?? []),
  );
  return rows.map(({ key, ...owner }) => {
    const members: string[] = JSON.parse(texts.get(key ?? "") ?? "[]");
    return { ...owner, tools: members.map((digest) => ({ digest, text: texts.get(digest) ?? "null" })) };
  });
}

/** The last complete tool list of each listed endpoint that has shown one. */
export async function* currentTools(db: Database, range: IdRange): AsyncGenerator<CurrentTools> {
  const read = async (last: string) =>
    last === range.upTo ? [] : db.snapshot((tx) => readBatch(tx, { ...range, after: last || range.after }));
  for await (const batch of inPages(read, ({ id }) => id)) yield* batch;
}
