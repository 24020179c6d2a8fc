import { unwrapLink } from "./link-scanners.ts";

/** Something in a text that may be a URL, a host or a registry name. */
export interface Mention {
  text: string;
  /** What it would be if its line had been wrapped in the middle of it, the longest reading first. */
  rejoined: string[];
  line: number;
  startsLine: boolean;
}

const LONGEST_WORD = 4000;
const MOST_WRAPS = 3;
const SEPARATORS = /[\s<>"“”„«»‘’`|，。、]+/u;
const SCHEME = /h(?:tt|xx)ps?:\/\//i;
const BARE = /^[\p{L}\d_-]+(?:\.[\p{L}\d_-]+)+\.?(?::\d{1,5})?(?:[/?].*)?$/u;
const CLOSING = new Set(".,;:!?)]'*…");

function withoutClosing(word: string): string {
  let end = word.length;
  while (CLOSING.has(word[end - 1] ?? "")) end--;
  return word.slice(0, end);
}

/** Null unless the word holds something shaped like an address. */
function addressIn(word: string): string | null {
  if (word.length > LONGEST_WORD) return null;
  const schemeAt = word.search(SCHEME);
  if (schemeAt >= 0) {
    const link = word.slice(schemeAt).replace(/^hxx/i, "htt");
    return withoutClosing(unwrapLink(withoutClosing(link)));
  }
  const bare = withoutClosing(word.replace(/^(?:[([*']+|[a-z]+[:=](?!\d))/i, ""));
  return BARE.test(bare) ? bare : null;
}

function wordsOf(line: string): string[] {
  return line
    .replace(/\]\(|[,;](?=https?:\/\/)/gi, " ")
    .split(SEPARATORS)
    .flatMap((word) => (word.includes("/") ? word : word.split(/[,;]/)))
    .filter(Boolean);
}

/** A word at the end of a line, joined with the start of the lines that follow. */
function rejoinings(word: string, following: string[][]): string[] {
  const readings: string[] = [];
  for (const [first, ...rest] of following) {
    if (first === undefined || SCHEME.test(first.slice(0, 8))) break;
    readings.unshift((readings[0] ?? word) + first);
    if (rest.length > 0) break;
  }
  return readings;
}

export function findMentions(text: string): Mention[] {
  const lines = text
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .replaceAll("[.]", ".")
    // Angle brackets say where a URL ends, however it was wrapped.
    .replace(/<https?:\/\/[^<>]{1,4000}>/gi, (link) => link.replace(/\s+/g, ""))
    .split("\n")
    .map(wordsOf);
  return lines.flatMap((words, line) =>
    words.flatMap((word, at) => {
      const following = at === words.length - 1 ? lines.slice(line + 1, line + 1 + MOST_WRAPS) : [];
      const text = addressIn(word);
      const rejoined = text === null ? [] : rejoinings(word, following).map((one) => addressIn(one) ?? "");
      return text === null ? [] : { text, rejoined, line, startsLine: at === 0 };
    }),
  );
}
