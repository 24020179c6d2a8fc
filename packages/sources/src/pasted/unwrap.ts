const CLOSERS = new Map(
  ["()", "[]", "{}", "<>", "“”", "‘’", "«»", '""', "''", "``", "**"].map(([a, b]) => [a, b]),
);
const INVISIBLE = /[\u200b-\u200f\u2060\ufeff]/g;
const FENCE = /^```(?:\w+\s)?|```$/g;
const PROMPT_OR_BULLET = /^[$>*•-]\s+/;
const MARKDOWN_LINK = /^\[[^\]]*\]\((\S+)\)$/;
/** The dots of `.` and `../..` are a path's own. */
const END_OF_SENTENCE = /(?:[,;。]|(?<!^|\.)\.)$/;

/** A closing mark with no partner, as when a selection ran one character too far. */
function endsUnpaired(text: string): boolean {
  const count = (mark = ""): number => text.split(mark).length - 1;
  const [opener, closer] = [...CLOSERS].find(([, mark]) => mark === text.at(-1)) ?? [];
  if (!closer || closer === "*") return false;
  return opener === closer ? count(closer) % 2 === 1 : count(closer) > count(opener);
}

function lessOneLayer(text: string): string {
  if (END_OF_SENTENCE.test(text)) return text.slice(0, -1);
  const link = MARKDOWN_LINK.exec(text)?.[1];
  if (link) return link;
  const closer = CLOSERS.get(text[0]);
  const inner = text.slice(1, -1);
  // `"url": "…"` and `[::1]` start and end with a pair that is no wrapping.
  const wraps = closer === "*" || !(inner.includes(closer ?? "") || /^\[[\da-f:]+\]$/i.test(text));
  if (closer && text.length > 1 && text.endsWith(closer) && wraps) return inner;
  if (closer && !text.includes(closer, 1)) return text.slice(1);
  return endsUnpaired(text) ? text.slice(0, -1) : text;
}

const MAX_LAYERS = 12;

export function trimmed(text: string): string {
  return text.replace(INVISIBLE, "").trim().replace(FENCE, "").trim().replace(PROMPT_OR_BULLET, "");
}

/** Less the quotes, brackets and punctuation that come along when text is copied from prose or code. */
export function unwrapped(text: string): string {
  let rest = text;
  for (let layer = 0; layer < MAX_LAYERS; layer++) rest = lessOneLayer(rest).trim();
  return rest;
}
