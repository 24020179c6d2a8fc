import { type Line, linesOf, listedUrl, listItem } from "@mcp-trust/sources/clients";
import { type Skipped, type SourceFile, type Target, unreadableTarget, urlTarget } from "./target.ts";

const COLUMN_TITLE = /^(?:urls?|endpoints?|servers?):?$/i;

/** A line that is no URL is named by its number alone, since it may hold a secret. */
export function listedTargets(items: Line[], source: SourceFile, unit = "line"): (Target | Skipped)[] {
  return items.map(({ text, number }) => {
    const url = listedUrl(text.trim());
    const here = unit === "line" ? { ...source, lineOf: () => number } : source;
    const target = url && urlTarget(url, { source: here });
    return target || unreadableTarget(source.path, `${unit} ${number} is not an http or https URL`);
  });
}

/** Null unless most lines are URLs. Bare names alone make no list: they could be the names of files. */
export function urlLines(text: string): Line[] | null {
  if (/^\s*[[{]/.test(text)) return null;
  const items = linesOf(text)
    .map(({ text, number }) => ({ text: listItem(text), number }))
    .filter(({ text }, at) => text !== "" && !(at === 0 && COLUMN_TITLE.test(text)));
  const urls = items.filter(({ text }) => listedUrl(text) !== null);
  return 2 * urls.length >= items.length && urls.some(({ text }) => text.includes("/")) ? items : null;
}
