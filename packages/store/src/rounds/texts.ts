import { LIST_PREFIX, type Texts } from "@mcp-trust/judge/record";
import { sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { NOW } from "../schedule/schedule.ts";

async function select({ orm }: Queries, keys: string[]): Promise<[string, string][]> {
  if (keys.length === 0) return [];
  const query = sql`select key, body from texts where key = any(${sql.param(keys)})`;
  return (await orm.execute<{ key: string; body: string }>(query)).rows.map(({ key, body }) => [key, body]);
}

function membersOf(texts: [string, string][]): string[] {
  return [
    ...new Set(
      texts.flatMap(([key, body]): string[] => (key.startsWith(LIST_PREFIX) ? JSON.parse(body) : [])),
    ),
  ];
}

/** The texts under these keys, and the tools of those that are lists. */
export async function loadTexts(db: Queries, keys: string[]): Promise<Texts> {
  const named = await select(db, keys);
  return new Map([...named, ...(await select(db, membersOf(named)))]);
}

/** The same keys, and those of the tools of each list. */
export async function withMembers(db: Queries, keys: string[]): Promise<string[]> {
  const lists = keys.filter((key) => key.startsWith(LIST_PREFIX));
  return [...keys, ...membersOf(await select(db, lists))];
}

export async function saveTexts(tx: Queries, owner: string, texts: Texts): Promise<void> {
  if (texts.size === 0) return;
  const sizes = [...texts.values()].map((body) => Buffer.byteLength(body));
  const missing = await tx.prepared<{ key: string }>(
    `with used as (
       insert into text_uses (owner, key, bytes, used_at)
       select $1, key, bytes, ${NOW} from unnest($2::text[], $3::int[]) as given (key, bytes)
       on conflict (owner, key) do update set used_at = excluded.used_at returning key
     )
     select key from used where (select true from texts where texts.key = used.key) is null`,
    [owner, [...texts.keys()], sizes],
  );
  if (missing.length === 0) return;
  // Canonical JSON holds no line break, so one joins the bodies without escaping them all again.
  const bodies = missing.map(({ key }) => texts.get(key)).join("\n");
  await tx.prepared("insert into texts select * from unnest($1::text[], string_to_array($2, chr(10)))", [
    missing.map(({ key }) => key),
    bodies,
  ]);
}

/** Drops these uses, and each text that nobody else has shown. */
export async function releaseTexts({ orm }: Queries, owners: string[], keys?: string[]): Promise<void> {
  const only = keys ? sql`and key = any(${sql.param(keys)})` : sql``;
  await orm.execute(sql`
    with released as (delete from text_uses where owner = any(${sql.param(owners)}) ${only} returning key)
    delete from texts where key in (select key from released)
      and not exists (select from text_uses u where u.key = texts.key and u.owner <> all(${sql.param(owners)}))`);
}
