import { type Address, normaliseUrl } from "@mcp-trust/core";

// What a search means, for the database and for an export's search script. It must run in a browser.

const MAX_QUERY_WORDS = 12;
const MAX_INDEXED_WORDS = 4000;

function wordsOf(text: string): string[] {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return [...new Set(words.map((word) => [...word].slice(0, 40).join("")))];
}

/** `getTides` is found by "gettides" and by "tides". The result reads as a `tsvector`. */
export function indexWords(texts: string[]): string {
  const text = texts.map((one) => one.slice(0, 300)).join(" ");
  const parted = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  const words = wordsOf(parted === text ? text : `${text} ${parted}`);
  return words.slice(0, MAX_INDEXED_WORDS).join(" ");
}

/** A pasted URL finds its endpoint, or else those of its host. Anything else is matched by its words. */
export function termsOf(q: string | undefined): { address?: Address; words?: string[] } {
  if (q === undefined) return {};
  return q.includes("://") ? { address: normaliseUrl(q) } : { words: wordsOf(q).slice(0, MAX_QUERY_WORDS) };
}

/** A query parameter, and the field that must equal it. `grade=none` stands for null. */
export const EXACT_FILTERS = [
  ["host", "host"],
  ["grade", "grade"],
  ["state", "state"],
  ["transport", "transport"],
  ["protocol", "protocolVersion"],
] as const;

/** A query parameter, and the list that must hold it. A null list is unknown: neither `any` nor `none`. */
export const LIST_FILTERS = [
  ["flag", "flags"],
  ["capability", "capabilities"],
] as const;

export const FILTER_NAMES = [...EXACT_FILTERS, ...LIST_FILTERS].map(([name]) => name);

const BY_URL = ["url", "asc"] as const;

/** The fields that each order goes by, the first one first. Null comes last in both directions. */
export const SORT_KEYS = {
  best: [["score", "desc"], ["grade", "asc"], BY_URL],
  worst: [["score", "asc"], BY_URL],
  url: [["host", "asc"], BY_URL],
  tools: [["toolCount", "desc"], BY_URL],
  checked: [["checkedAt", "desc"], BY_URL],
} as const;

export type Sort = keyof typeof SORT_KEYS;
export const SORTS = Object.keys(SORT_KEYS) as Sort[];

/** The fields of a row that a search filters or sorts by. */
export type SearchField = (typeof EXACT_FILTERS)[number][1] | (typeof SORT_KEYS)[Sort][number][0];
