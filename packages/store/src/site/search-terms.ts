import type { Term } from "./search-words.ts";

export { indexWords, queryTerms, type Term, wordsOfTerms } from "./search-words.ts";

// What a search means, for the database and for an export's search script. It must run in a browser.

/** Where a word can be found: the column that holds it, and its weight there, which serves as a label. */
export const TEXT_FIELDS = {
  name: ["listing_words", "A"],
  description: ["listing_words", "B"],
  address: ["listing_words", "C"],
  /** A name or title that is a single word, such as "GitHub" or `github-mcp-server`. */
  wholeName: ["listing_words", "D"],
  toolName: ["tool_words", "A"],
  toolDescription: ["tool_words", "B"],
} as const;

export type TextField = keyof typeof TEXT_FIELDS;
export const TEXT_FIELD_NAMES = Object.keys(TEXT_FIELDS) as TextField[];

/** Where a listing says what its server is for. */
export const PURPOSE_FIELDS: TextField[] = ["name", "description"];

/**
 * What each word of a query earns if one of the fields has it. Repeating a word earns nothing, so a listing
 * cannot buy rank that way.
 */
export const RELEVANCE: { fields: TextField[]; points: number; isPrefix?: true }[] = [
  { fields: PURPOSE_FIELDS, points: 128, isPrefix: true },
  { fields: ["name"], points: 32 },
  { fields: ["description"], points: 16 },
  { fields: ["wholeName"], points: 8 },
  { fields: ["toolName"], points: 4 },
  { fields: ["name"], points: 3, isPrefix: true },
  { fields: ["address"], points: 2 },
  { fields: ["toolDescription"], points: 1 },
];

/** A term that this many endpoints have says too little to be a key term, so counting can stop there. */
export const COMMON_TERM = 5000;
/** A key term is less than this many times as common as the rarest. */
const KEY_TERM_SPREAD = 3;

/** How many endpoints have a term, and whether one has it in its `PURPOSE_FIELDS`. */
export interface TermCount {
  term: Term;
  endpoints: number;
  isPurpose: boolean;
}

/**
 * The rarest terms. A task has words that a fitting listing need not have, as "post" in "post to slack", so a
 * listing that has one key term matches without the others.
 */
export function keyTermsOf(counts: TermCount[]): Term[] {
  const telling = counts.filter(({ endpoints, isPurpose }) => isPurpose && endpoints < COMMON_TERM);
  const fewest = Math.min(...telling.map(({ endpoints }) => endpoints));
  return telling.filter(({ endpoints }) => endpoints < fewest * KEY_TERM_SPREAD).map(({ term }) => term);
}

/** A query parameter, and the field that must equal it or one of its values. `grade=none` stands for null. */
export const EXACT_FILTERS = [
  ["host", "host"],
  ["grade", "grade"],
  ["state", "state"],
  ["transport", "transport"],
  ["protocol", "protocolVersion"],
] as const;

/** The filters that take several values, repeated or with commas between them. */
export const MULTIPLE_FILTERS: readonly string[] = ["grade", "state"];

/** A query parameter, and the list that must hold it. A null list is unknown: neither `any` nor `none`. */
export const LIST_FILTERS = [
  ["flag", "flags"],
  ["capability", "capabilities"],
] as const;

export const FILTER_NAMES = [...EXACT_FILTERS, ...LIST_FILTERS].map(([name]) => name);

/** The value, or the values, that each filter in force allows. */
export type Filters = { [Name in (typeof FILTER_NAMES)[number]]?: string | string[] };

/** What the filters read of an endpoint. */
export type Traits = { [Field in (typeof EXACT_FILTERS)[number][1]]?: string | null } & {
  [Field in (typeof LIST_FILTERS)[number][1]]: string[] | null;
};

export function passesFilters(traits: Traits, filters: Filters): boolean {
  const allows = (name: keyof Filters, values: unknown[]): boolean => {
    const allowed = [filters[name] ?? []].flat();
    return allowed.length === 0 || allowed.some((value) => values.includes(value));
  };
  const membersOf = (list: string[] | null): string[] =>
    list === null ? [] : [...list, list.length > 0 ? "any" : "none"];
  return (
    LIST_FILTERS.every(([name, field]) => allows(name, membersOf(traits[field]))) &&
    EXACT_FILTERS.every(([name, field]) => allows(name, [traits[field] ?? (name === "grade" && "none")]))
  );
}

const BY_URL = ["url", "asc"] as const;
const BY_GRADE = [["score", "desc"], ["grade", "asc"], BY_URL] as const;

/** The fields that each order goes by, the first one first. Null comes last in both directions. */
export const SORT_KEYS = {
  /** Among those of equal `RELEVANCE`. */
  relevance: BY_GRADE,
  best: BY_GRADE,
  worst: [["score", "asc"], BY_URL],
  url: [["host", "asc"], BY_URL],
  tools: [["toolCount", "desc"], BY_URL],
  checked: [["checkedAt", "desc"], BY_URL],
} as const;

export type Sort = keyof typeof SORT_KEYS;
export const SORTS = Object.keys(SORT_KEYS) as Sort[];

/** The fields of a row that a search filters or sorts by. */
export type SearchField = (typeof EXACT_FILTERS)[number][1] | (typeof SORT_KEYS)[Sort][number][0];
