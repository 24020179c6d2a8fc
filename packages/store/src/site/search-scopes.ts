// The parts of a search entry that have an index, and how to ask each for words.
// Words are letters and digits, so a `tsquery` needs no escapes.
import { type SQL, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { INDEXED_WORDS } from "./schema.ts";
import { PURPOSE_FIELDS, TEXT_FIELD_NAMES, TEXT_FIELDS, type TextField } from "./search-terms.ts";

export function anyOf(conditions: SQL[]): SQL {
  return sql`(${sql.join(conditions, sql` or `)})`;
}

export function allOf(conditions: SQL[]): SQL {
  return sql`(${sql.join(conditions, sql` and `)})`;
}

/** Tests the row, and uses no index. */
export function holds(fields: TextField[], word: string, isPrefix = false): SQL {
  const weights = new Map<string, string>();
  for (const [column, weight] of fields.map((field) => TEXT_FIELDS[field]))
    weights.set(column, (weights.get(column) ?? "") + weight);
  const query = (among: string): string => `'${word}':${isPrefix ? "*" : ""}${among}`;
  return anyOf([...weights].map(([column, among]) => sql`${sql.raw(column)} @@ ${query(among)}::tsquery`));
}

export interface Scope {
  fields: TextField[];
  isPrefix: boolean;
  indexed: string;
}

export const ANYWHERE: Scope = { fields: TEXT_FIELD_NAMES, isPrefix: true, indexed: INDEXED_WORDS.all };
export const PURPOSE: Scope = { fields: PURPOSE_FIELDS, isPrefix: true, indexed: INDEXED_WORDS.purpose };

/** Where the most relevant matches have their words, the best first. */
export const SCOPES: Scope[] = [
  { fields: ["wholeName"], isPrefix: false, indexed: INDEXED_WORDS.whole_name },
  { fields: ["name"], isPrefix: false, indexed: INDEXED_WORDS.name },
  PURPOSE,
  ANYWHERE,
];

export function holdsAll({ fields, isPrefix }: Scope, words: string[]): SQL {
  return allOf(words.map((word) => holds(fields, word, isPrefix)));
}

/** Ids are hashes, so the first few are a fair sample. */
export const SAMPLED_ENTRIES = 400;
/** An index lists every entry with a word before it gives the first. From this share, testing rows is quicker. */
const PERVASIVE = 0.3;

/** How common a query's words are. */
export interface Sample {
  /** Roughly how many entries there are. */
  entries: number;
  shareOf(scope: Scope, word: string): number;
}

export async function sampleOf({ orm }: Queries, words: string[]): Promise<Sample> {
  const shares = SCOPES.flatMap((scope) => words.map((word) => sql`avg(${holdsAll(scope, [word])}::int)`));
  const { rows } = await orm.execute<{ entries: number; shares: (number | null)[] }>(sql`
    select (select reltuples from pg_class where oid = 'search_entries'::regclass) as entries,
      array[${sql.join(shares, sql`, `)}]::float8[] as shares
    from (select listing_words, tool_words from search_entries order by endpoint_id limit ${SAMPLED_ENTRIES}) sample`);
  return {
    entries: rows[0]?.entries ?? 0,
    shareOf: (scope, word) =>
      rows[0]?.shares[SCOPES.indexOf(scope) * words.length + words.indexOf(word)] ?? 0,
  };
}

/** The same as `holdsAll`, through the scope's index for each word that makes it worth while. */
export function foundIn(scope: Scope, words: string[], { shareOf }: Sample): SQL {
  const lookedUp = (word: string): SQL =>
    sql`${sql.raw(scope.indexed)} @@ ${`'${word}'${scope.isPrefix ? ":*" : ""}`}::tsquery`;
  return allOf(
    words.map((word) => (shareOf(scope, word) < PERVASIVE ? lookedUp(word) : holdsAll(scope, [word]))),
  );
}
