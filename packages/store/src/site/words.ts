/** An export's search script embeds this function's source, so it must refer to nothing outside itself. */
export function wordsOf(text: string): string[] {
  return (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => [...word].slice(0, 40).join(""));
}

const MAX_WORDS = 4000;

/** `getTides` is found by "gettides" and by "tides". The result reads as a `tsvector`. */
export function indexWords(texts: string[]): string {
  const text = texts.map((one) => one.slice(0, 300)).join(" ");
  const parted = text.replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2");
  return [...new Set(wordsOf(parted === text ? text : `${text} ${parted}`))].slice(0, MAX_WORDS).join(" ");
}
