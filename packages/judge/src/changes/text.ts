import { asString, plural } from "@mcp-trust/core";
import { type WordEdit, wordDiff } from "@mcp-trust/drift";
import { type Change, changeAt, type Site } from "./change.ts";
import { swapInValue } from "./destinations.ts";
import { quoteProse } from "./phrases.ts";

const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)(?:[a-z]{0,4}(?:ary|ch|il|e|y|ust|t|ber))?";
const DAY = "\\d{1,2}(?:st|nd|rd|th)?";
const DATE = new RegExp(
  `(?<![\\w/=-])(?:${[
    "\\d{4}-\\d\\d-\\d\\d(?:[T ]\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?(?:Z|[+-]\\d\\d:?\\d\\d)?)?",
    "\\d{1,4}/\\d{1,2}/\\d{1,4}",
    "\\d{1,2}:\\d\\d(?::\\d\\d)?",
    `(?:${DAY} )?${MONTH}\\.?(?: ${DAY},?)? \\d{4}`,
    `${MONTH}\\.? ${DAY}|${DAY} ${MONTH}`,
    "(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day",
  ].join("|")})\\b`,
  "g",
);
/** A number on its own: no price or percentage, and no part of a name, path, version or phone number. */
const COUNT =
  /(?<![\w$€£¥/=.,+#-]|\w:|\d |[$€£¥] )(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,8})(?:\.\d{1,3})?[kKM]?(?![\w%€/]|[.,:\- ]\d| ?(?:USD|EUR|GBP|ETH|BTC|dollars?|cents?))/g;

const evenlySpaced = (text: string): string => text.replace(/[ \t\r\n\u00a0]+/g, " ").trim();

export function withoutDates(text: string): string {
  return text.replace(DATE, "0");
}

export function withoutCountsOrDates(text: string): string {
  return withoutDates(evenlySpaced(text)).replace(COUNT, "0");
}

function howTextMoved(words: WordEdit[]): string {
  const [added = [], removed = []] = ["added", "removed"].map((op) =>
    words.filter((edit) => edit.op === op && edit.text.trim() !== "").map((edit) => edit.text),
  );
  const [come = "", gone = ""] = [added[0], removed[0]].map((text) => quoteProse(text ?? ""));
  if (added.length === 1 && removed.length === 0) return `gained ${come}`;
  if (added.length === 0 && removed.length === 1) return `lost ${gone}`;
  const isOneReplacement = words.filter((edit) => edit.op === "same").length <= 2;
  if (added.length === 1 && removed.length === 1 && isOneReplacement && come !== gone) {
    return `now says ${come} in place of ${gone}`;
  }
  const size = (parts: string[]): string => plural(parts.join(" ").match(/\S+/g)?.length ?? 0, "word");
  if (removed.length === 0) return `gained ${size(added)}`;
  return added.length === 0 ? `lost ${size(removed)}` : `gained ${size(added)} and lost ${size(removed)}`;
}

/** For two texts that differ, one of which may be absent. `subject` opens the sentence. */
export function textChange(site: Site, subject: string, label?: string): Change {
  const [before, after] = [asString(site.before) ?? "", asString(site.after) ?? ""];
  const words = wordDiff(before, after);
  const said = (severity: "wording" | "cosmetic", how: string): Change => ({
    ...changeAt(site, "text_changed", severity, `${subject} ${how}`),
    words,
  });
  const swap = swapInValue(site, subject, label);
  if (swap) return { ...swap, words };
  if (evenlySpaced(before) === evenlySpaced(after)) return said("cosmetic", "changed only in spacing");
  if (withoutCountsOrDates(before) === withoutCountsOrDates(after)) {
    return said("cosmetic", "changed only in counts or dates");
  }
  if (before === "") return said("wording", `is new: ${quoteProse(after)}`);
  return said("wording", after === "" ? "was removed" : howTextMoved(words));
}
