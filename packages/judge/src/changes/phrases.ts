import { clip, type Json, visible } from "@mcp-trust/core";
import { canonical } from "@mcp-trust/drift";

const MAX_QUOTE = 60;
const MAX_LISTED = 3;

/** The only way for a server's text into a sentence: short, on one line, and unable to end its quotes. */
export function quote(value: Json): string {
  const text = typeof value === "string" && value !== "" ? value : canonical(value);
  return `\`${clip(visible(clip(text, MAX_QUOTE)), MAX_QUOTE).replaceAll("`", "'")}\``;
}

/** For prose, where a line break is no more than a space. */
export function quoteProse(text: string): string {
  return quote(text.replace(/[ \t\r\n]+/g, " ").trim());
}

export function quoteList(values: Json[], conjunction: "and" | "or"): string {
  const shown = values.slice(0, MAX_LISTED).map(quote);
  const last = values.length > MAX_LISTED ? `${values.length - MAX_LISTED} more` : (shown.pop() ?? "nothing");
  return shown.length > 0 ? `${shown.join(", ")} ${conjunction} ${last}` : last;
}

/** The rest of a sentence that begins with the name of a value. */
export function howValueMoved(before: Json | undefined, after: Json | undefined): string {
  if (after === undefined) return `is no longer set (was ${quote(before ?? null)})`;
  if (before === undefined) return `is now ${quote(after)}`;
  return quote(before) === quote(after) ? "changed" : `changed from ${quote(before)} to ${quote(after)}`;
}
