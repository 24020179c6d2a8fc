import { type SQL, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { searchEntries } from "./schema.ts";
import {
  ANYWHERE,
  allOf,
  anyOf,
  foundIn,
  holds,
  holdsAll,
  PURPOSE,
  SAMPLED_ENTRIES,
  type Sample,
  SCOPES,
  sampleOf,
} from "./search-scopes.ts";
import {
  COMMON_TERM,
  keyTermsOf,
  RELEVANCE,
  TEXT_FIELD_NAMES,
  type TermCount,
  type TextField,
} from "./search-terms.ts";
import { type Term, wordsOfTerms } from "./search-words.ts";

// A query's terms against `search_entries`.

/** Whether the sample leaves no doubt that a term is common. It has no share for several words together. */
function isSurelyCommon({ words: [word = "", ...others] }: Term, { shareOf, entries }: Sample): boolean {
  const share = shareOf(ANYWHERE, word);
  return others.length === 0 && share * SAMPLED_ENTRIES >= 12 && share * entries >= 4 * COMMON_TERM;
}

async function countOf({ orm }: Queries, term: Term, sample: Sample): Promise<TermCount> {
  const { rows } = await orm.execute<{ endpoints: number; isPurpose: boolean }>(sql`
    select count(*)::int as endpoints, count(*) filter (where ${holdsAll(PURPOSE, term.words)}) > 0 as "isPurpose"
    from (
      select listing_words from search_entries where ${foundIn(ANYWHERE, term.words, sample)} limit ${COMMON_TERM}
    ) counted`);
  return { term, endpoints: 0, isPurpose: false, ...rows[0] };
}

async function keyTermsIn(db: Queries, terms: Term[], sample: Sample): Promise<Term[]> {
  if (terms.length === 1) return [];
  const counts: TermCount[] = [];
  for (const term of terms) if (!isSurelyCommon(term, sample)) counts.push(await countOf(db, term, sample));
  return keyTermsOf(counts);
}

function relevanceOf(words: string[]): SQL {
  const earned = words.flatMap((word) =>
    RELEVANCE.map(
      ({ fields, points, isPrefix }) => sql`${holds(fields, word, isPrefix)}::int * ${points}::int`,
    ),
  );
  return sql.join(earned, sql` + `);
}

/**
 * For the transaction of a search. The planner can only guess how common a prefix is, so it is kept to the
 * indexes that `foundIn` chose, and from compiling or sharing out a query that stops early. A scan starts at the
 * table's start, so that the same search stops at the same rows.
 */
export const SEARCH_SETTINGS = sql`set local enable_seqscan = off; set local jit = off; set local work_mem = '32MB';
  set local max_parallel_workers_per_gather = 0; set local synchronize_seqscans = off`;

/**
 * A query for the `endpoint_id` and `relevance` of each entry that has every term, or a key term in its listing.
 * The closer matches come first, so its reader can stop early. `among` is an array of the only ids to consider.
 */
export async function matchingEntries(db: Queries, terms: Term[], among?: SQL): Promise<SQL> {
  const words = wordsOfTerms(terms);
  const sample = await sampleOf(db, words);
  const keys = await keyTermsIn(db, terms, sample);
  const ranked = sql`select endpoint_id, ${relevanceOf(words)} as relevance`;
  if (keys.length > 0 || among) {
    // Few enough to rank them all.
    const few = among
      ? sql`endpoint_id = any(${among})`
      : anyOf(keys.map((key) => foundIn(ANYWHERE, key.words, sample)));
    const matches = anyOf([...keys.map((key) => holdsAll(PURPOSE, key.words)), holdsAll(ANYWHERE, words)]);
    return sql`${ranked} from search_entries where ${few} and ${matches} order by relevance desc`;
  }
  const tiers = SCOPES.map((scope, at) => {
    const isNew = SCOPES.slice(0, at).map((earlier) => sql`not ${holdsAll(earlier, words)}`);
    return sql`select endpoint_id, listing_words, tool_words from search_entries
      where ${allOf([foundIn(scope, words, sample), ...isNew])}`;
  });
  return sql`${ranked} from (${sql.join(tiers, sql` union all `)}) tiers offset 0`;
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
  const missing = labelsWhere(terms.map(({ text, words }) => [text, sql`not ${holdsAll(ANYWHERE, words)}`]));
  const rows = await orm
    .select({ id: searchEntries.endpointId, fields, missing, ...QUOTED })
    .from(searchEntries)
    .where(sql`endpoint_id = any(${sql.param(ids)})`);
  return new Map(rows.map(({ id, ...match }) => [id, match]));
}
