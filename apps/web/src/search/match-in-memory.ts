import {
  keyTermsOf,
  PURPOSE_FIELDS,
  RELEVANCE,
  TEXT_FIELD_NAMES,
  type Term,
  type TextField,
  wordsOfTerms,
} from "@mcp-trust/store/search-terms";
import type { Searchable } from "@mcp-trust/store/site";
import MiniSearch, { type MatchInfo } from "minisearch";
import type { Content } from "../html/markup.ts";
import { whyMatched } from "./why.ts";

// The export's search script bundles this, so it imports nothing that needs Node.

export interface Result<Row> {
  row: Row;
  relevance?: number;
  /** Put off, since only one page of results is shown. */
  why?(): Content;
}

/** `match` names the fields that hold each word found. */
function holds(match: MatchInfo, fields: TextField[], word: string, isPrefix = false): boolean {
  return Object.entries(match).some(
    ([own, places]) =>
      (isPrefix ? own.startsWith(word) : own === word) && fields.some((field) => places.includes(field)),
  );
}

function holdsTerm(match: MatchInfo, { words }: Term, fields = TEXT_FIELD_NAMES): boolean {
  return words.every((word) => holds(match, fields, word, true));
}

function relevanceOf(match: MatchInfo, words: string[]): number {
  return words
    .flatMap((word) => RELEVANCE.filter(({ fields, isPrefix }) => holds(match, fields, word, isPrefix)))
    .reduce((sum, { points }) => sum + points, 0);
}

/** The rows that have every term, or a key term in their listing. */
export function matchingRows<Row extends Searchable>(rows: Row[], terms: Term[]): Result<Row>[] {
  const words = wordsOfTerms(terms);
  const index = new MiniSearch({
    fields: TEXT_FIELD_NAMES,
    storeFields: ["row"],
    tokenize: (text) => text.split(" "),
    // A page answers one query, so the words that cannot match it are not indexed.
    processTerm: (own) => words.some((word) => own.startsWith(word)) && own,
  });
  index.addAll(rows.map((row, id) => ({ id, row, ...row.words })));
  const hits = index.search(words.join(" "), { prefix: true });
  const keys = keyTermsOf(
    terms.map((term) => ({
      term,
      endpoints: hits.filter(({ match }) => holdsTerm(match, term)).length,
      isPurpose: hits.some(({ match }) => holdsTerm(match, term, PURPOSE_FIELDS)),
    })),
  );
  return hits.flatMap(({ row, match }) => {
    const missing = terms.filter((term) => !holdsTerm(match, term)).map(({ text }) => text);
    if (missing.length > 0 && !keys.some((key) => holdsTerm(match, key, PURPOSE_FIELDS))) return [];
    const fields = Object.values(match).flat();
    return {
      row,
      relevance: relevanceOf(match, words),
      why: () => whyMatched({ ...row, fields, missing }, terms),
    };
  });
}
