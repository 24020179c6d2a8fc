import { asString } from "@mcp-trust/core";
import { type WordEdit, wordDiff } from "@mcp-trust/drift";
import { type Change, changeAt, type Site } from "../change.ts";
import { quoteProse } from "../phrases.ts";
import { swapInValue } from "./destinations.ts";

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

/** Three or more single words with commas between, as when a server prints a set. */
const WORD_LIST = /\b\w{1,40}(?:, ?\w{1,40}){2,100}\b/g;

const MAX_PASSAGE = 60;

export function withoutDates(text: string): string {
  return text.replace(DATE, "0");
}

export function withListsSorted(text: string): string {
  return text.replace(WORD_LIST, (list) => list.split(/, ?/).sort().join());
}

/** Each step forgives one more kind of difference. */
const COSMETIC_STEPS: [what: string, forgive: (text: string) => string][] = [
  ["spacing", evenlySpaced],
  ["counts or dates", (text) => withoutDates(text).replace(COUNT, "0")],
  ["the order of a list", withListsSorted],
];

function cosmeticDifference(before: string, after: string): string | null {
  let [old, next] = [before, after];
  for (const [what, forgive] of COSMETIC_STEPS) {
    [old, next] = [forgive(old), forgive(next)];
    if (old === next) return what;
  }
  return null;
}

function howTextMoved(words: WordEdit[]): string {
  const isEdit = ({ op, text }: WordEdit): boolean => op !== "same" && text.trim() !== "";
  const passage = words.slice(words.findIndex(isEdit), words.findLastIndex(isEdit) + 1);
  const sideWithout = (other: string): string =>
    evenlySpaced(passage.map(({ op, text }) => (op === other ? "" : text)).join(""));
  const [gone, come] = [sideWithout("added"), sideWithout("removed")];
  if (!gone) return come ? `gained ${quoteProse(come)}` : "changed in its blank characters";
  if (!come) return `lost ${quoteProse(gone)}`;
  if (Math.max(gone.length, come.length) <= MAX_PASSAGE) {
    return `now says ${quoteProse(come)} in place of ${quoteProse(gone)}`;
  }
  const longest = (op: string): string =>
    passage.reduce(
      (best, edit) => (edit.op === op && edit.text.trim().length > best.length ? edit.text : best),
      "",
    );
  const [added, removed] = [longest("added"), longest("removed")];
  const excerpt = (text: string): string => quoteProse(text.replace(/^[\s.,:;)'">]{1,10}(?=\S)/, ""));
  if (removed.length > 2 * added.length) return `was shortened; the longest cut is ${excerpt(removed)}`;
  return `was ${removed ? "reworded" : "extended"}; the longest new passage is ${excerpt(added)}`;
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
  const trifle = cosmeticDifference(before, after);
  if (trifle) return said("cosmetic", `changed only in ${trifle}`);
  if (before === "") return said("wording", `is new: ${quoteProse(after)}`);
  return said("wording", after === "" ? "was removed" : howTextMoved(words));
}
