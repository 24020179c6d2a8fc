import { stem } from "porter2";

// How a text becomes the words that are indexed and searched for. It must run in a browser.
// A change here needs a migration that sets `search_entries.is_stale`, so that the entries are made again.

const MAX_WORD_LENGTH = 40;
const MAX_QUERY_WORDS = 12;

const CJK = "\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{scx=Hangul}";
const IS_CJK = new RegExp(`^[${CJK}]`, "u");
const WORD = new RegExp(`(?:(?=\\p{L})[${CJK}])+|(?:(?![${CJK}])[\\p{L}\\p{N}\\p{M}])+`, "gu");

/** These say where a name was registered or a page is hosted, and nothing about the server. */
const GITHUB_ACCOUNT = /\bio\.github\.|\.github\.io\b/g;

/** Words of a question that say nothing about the server wanted. */
const FILLERS = new Set(
  `a an and can do for from how i in into is mcp me my need of on or
  server servers that the to up want what which with`.split(/\s+/),
);

function runsOf(text: string): string[] {
  const folded = text
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\u0300-\u036f]/g, "")
    .normalize("NFC");
  return folded.replace(GITHUB_ACCOUNT, " ").match(WORD) ?? [];
}

/** Chinese, Japanese and Korean put no space between words, so each character is paired with the next. */
function wordsIn(run: string): string[] {
  const letters = [...run];
  if (IS_CJK.test(run)) return letters.map((letter, at) => letter + (letters[at + 1] ?? ""));
  return [stem(letters.slice(0, MAX_WORD_LENGTH).join(""))];
}

/** Without accents and English endings. `getTides` is found by "gettides" and by "tide". */
export function indexWords(text: string): string[] {
  const parted = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  return [...new Set([...new Set(runsOf(parted === text ? text : `${parted} ${text}`))].flatMap(wordsIn))];
}

/** Fillers count only when there is nothing else. */
export function queryWords(text: string): string[] {
  const runs = runsOf(text);
  const telling = runs.filter((run) => !FILLERS.has(run));
  const words = (telling.length > 0 ? telling : runs).flatMap((run) => {
    // The last character of a CJK run is already in the last pair.
    const own = wordsIn(run);
    return own.length > 1 ? own.slice(0, -1) : own;
  });
  return [...new Set(words)].slice(0, MAX_QUERY_WORDS);
}

/** What stands between the spaces of a query. A name, such as `com.example/tides`, is one term of several words. */
export interface Term {
  text: string;
  words: string[];
}

export function queryTerms(query: string): Term[] {
  // Each word goes to the first term that has it.
  const left = new Set(queryWords(query));
  return query
    .split(/\s+/)
    .map((text) => ({ text, words: queryWords(text).filter((word) => left.delete(word)) }))
    .filter(({ words }) => words.length > 0);
}

export function wordsOfTerms(terms: Term[]): string[] {
  return terms.flatMap(({ words }) => words);
}
