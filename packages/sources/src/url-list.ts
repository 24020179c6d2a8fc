import { unwrapped } from "./pasted/unwrap.ts";

const COMMENT = /^(?:#|\/\/)/;
const BARE_HOST = /^[\w-]+(?:\.[\w-]+)+(?::\d+)?(?:\/|$)/;

export interface Line {
  text: string;
  number: number;
}

/** Less blank lines and comments. */
export function linesOf(text: string): Line[] {
  return text
    .split(/\r\n|\r|\n/)
    .map((line, at) => ({ text: line.trim(), number: at + 1 }))
    .filter((line) => line.text !== "" && !COMMENT.test(line.text));
}

/** A line of a list, less its bullet, quotes and comment. */
export function listItem(line: string): string {
  return unwrapped(line.replace(/\s#.*/, "").replace(/^(?:[-*•]|\d+[.)])\s+/, ""));
}

/** A bare host gets https. Null for what is written as no URL at all. */
export function listedUrl(item: string): string | null {
  if (/\s/.test(item)) return null;
  return BARE_HOST.test(item) ? `https://${item}` : /^[a-z][a-z\d+.-]*:\/\//i.test(item) ? item : null;
}
