import { type SQL, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { searchEntries } from "./schema.ts";
import {
  COMMON_TERM,
  keyTermsOf,
  PURPOSE_FIELDS,
  RELEVANCE,
  TEXT_FIELD_NAMES,
  TEXT_FIELDS,
  type TermCount,
  type TextField,
} from "./search-terms.ts";
import { type Term, wordsOfTerms } from "./search-words.ts";

// A query's terms against `search_entries`. Words are letters and digits, so a `tsquery` needs no escapes.

function anyOf(conditions: SQL[]): SQL {
  return sql`(${sql.join(conditions, sql` or `)})`;
}

function holds(fields: TextField[], word: string, isPrefix = false): SQL {
  const tests = fields.map((field) => {
    const [column, weight] = TEXT_FIELDS[field];
    return sql`${sql.raw(column)} @@ ${`'${word}':${isPrefix ? "*" : ""}${weight}`}::tsquery`;
  });
  return anyOf(tests);
}

function holdsAll(words: string[]): SQL {
  return sql`(listing_words || tool_words) @@ ${words.map((word) => `'${word}':*`).join(" & ")}::tsquery`;
}

function isPurpose({ words }: Term): SQL {
  const tests = words.map((word) => holds(PURPOSE_FIELDS, word, true));
  return sql.join(tests, sql` and `);
}

async function countOf({ orm }: Queries, term: Term): Promise<TermCount> {
  // A limit that the planner sees would make it prefer the table to the index.
  const { rows } = await orm.execute<{ endpoints: number; isPurpose: boolean }>(sql`
    with found as materialized (select listing_words from search_entries where ${holdsAll(term.words)})
    select count(*)::int as endpoints, count(*) filter (where ${isPurpose(term)}) > 0 as "isPurpose"
    from (select * from found limit ${COMMON_TERM}) counted`);
  return { term, endpoints: 0, isPurpose: false, ...rows[0] };
}

/** The condition that an entry has every term, or a key term in its listing. */
async function matchCondition(db: Queries, terms: Term[]): Promise<SQL> {
  const counts: TermCount[] = [];
  if (terms.length > 1) for (const term of terms) counts.push(await countOf(db, term));
  const [keys, all] = [keyTermsOf(counts), holdsAll(wordsOfTerms(terms))];
  if (keys.length === 0) return all;
  // Only the first half can use the index. The second implies it.
  return sql`${anyOf(keys.map(({ words }) => holdsAll(words)))} and ${anyOf([...keys.map(isPurpose), all])}`;
}

function relevanceOf(terms: Term[]): SQL {
  const earned = wordsOfTerms(terms).flatMap((word) =>
    RELEVANCE.map(
      ({ fields, points, isPrefix }) => sql`${holds(fields, word, isPrefix)}::int * ${points}::int`,
    ),
  );
  return sql.join(earned, sql` + `);
}

/** A query for the `endpoint_id` and `relevance` of each match. */
export async function rankedEntries(db: Queries, terms: Term[]): Promise<SQL> {
  // The offset keeps it apart from the outer query, which would carry every match's words through its sort.
  return sql`select endpoint_id, ${relevanceOf(terms)} as relevance from search_entries
    where ${await matchCondition(db, terms)} offset 0`;
}

/** The fields in which an endpoint has a query's words, and the texts that can be quoted for them. */
export interface Match {
  fields: TextField[];
  /** The terms that it lacks, as they were typed. */
  missing: string[];
  description: string;
  toolNames: string[];
}

export const QUOTED = { description: searchEntries.description, toolNames: searchEntries.toolNames };

/** The labels whose condition holds. */
function labelsWhere<Label extends string>(cases: [Label, SQL][]): SQL<Label[]> {
  const labels = cases.map(([label, condition]) => sql`case when ${condition} then ${label}::text end`);
  return sql`array_remove(array[${sql.join(labels, sql`, `)}], null)`;
}

/** By endpoint. */
export async function matchesOf({ orm }: Queries, ids: string[], terms: Term[]): Promise<Map<string, Match>> {
  const holdsAny = (field: TextField): SQL =>
    anyOf(wordsOfTerms(terms).map((word) => holds([field], word, true)));
  const fields = labelsWhere(TEXT_FIELD_NAMES.map((field) => [field, holdsAny(field)]));
  const missing = labelsWhere(terms.map(({ text, words }) => [text, sql`not ${holdsAll(words)}`]));
  const rows = await orm
    .select({ id: searchEntries.endpointId, fields, missing, ...QUOTED })
    .from(searchEntries)
    .where(sql`endpoint_id = any(${sql.param(ids)})`);
  return new Map(rows.map(({ id, ...match }) => [id, match]));
}
