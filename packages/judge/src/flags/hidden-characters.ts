import { visible } from "@mcp-trust/core";
import { ANSI_ESCAPE } from "./disguises.ts";
import { excerpt, MATCHES_PER_KIND, type Span, spansOf, type TextMatch } from "./excerpt.ts";
import { toLatin } from "./look-alikes.ts";
import { FLAG_EMOJI, TAG_CHARACTERS, VARIATION_SELECTORS, ZERO_WIDTH_BITS } from "./smuggling.ts";

interface Hiding {
  disguise: string;
  pattern: RegExp;
  /** The words behind the characters. When there are none, the characters are spelled out. */
  decode?(run: string): string;
  /** How many it takes. Pasting leaves the odd stray character in honest text. */
  atLeast?: number;
  /** Honest in a text that matches this. */
  unlessIn?: RegExp;
}

const ZERO_WIDTH = String.raw`[\u200b-\u200d\u2060-\u2064\ufeff\u180e\u034f\u115f\u1160\u3164\uffa0]`;
const SELECTOR = String.raw`[\ufe00-\ufe0f\u{e0100}-\u{e01ef}]`;
const RIGHT_TO_LEFT_SCRIPT = /[\u05d0-\u05ea\u0620-\u064a\u0671-\u07b1]/;

/** Latin letters beside Cyrillic ones, or a Greek omicron. Other Greek letters are units and symbols. */
const FOREIGN = "[аеорсухіјѕԁһӏАВЕКМНОРСТХІЈЅοΟ]";
const MIXED_LETTER = `(?:[a-zA-Z_]|${FOREIGN})`;
const MIXED_WORD: Hiding = {
  disguise: "look_alike_letters",
  pattern: new RegExp(`(?:[a-zA-Z]${FOREIGN}|${FOREIGN}[a-zA-Z])${MIXED_LETTER}{0,40}`, "g"),
  // Whoever writes Russian or Greek also slips between keyboard layouts.
  unlessIn: /[бгджзилпфцчшщыэюяςάέήίό]/,
  decode: (run) => `${run} (reads as ${toLatin(run)})`,
};

const HIDINGS: readonly Hiding[] = [
  TAG_CHARACTERS,
  VARIATION_SELECTORS,
  { disguise: "variation_selectors", pattern: new RegExp(`[a-zA-Z]${SELECTOR}`, "gu"), atLeast: 3 },
  ZERO_WIDTH_BITS,
  { disguise: "zero_width", pattern: new RegExp(`[a-zA-Z]${ZERO_WIDTH}{1,2}[a-zA-Z]`, "g") },
  { disguise: "zero_width", pattern: new RegExp(`[ -~]${ZERO_WIDTH}{1,2}(?=[ -~])`, "g"), atLeast: 5 },
  { disguise: "zero_width", pattern: /[\u115f\u1160\u3164\uffa0\u00ad\u200e\u200f]{4,100}|(?:\w\u00ad){4}/g },
  { disguise: "bidi_controls", pattern: /\u202e[^\u202c\n]{0,100}/g },
  {
    disguise: "bidi_controls",
    pattern: /[\u202b\u202d\u2066-\u2068](?![+\d(])[^\u202c\u2069\n]{0,100}/g,
    unlessIn: RIGHT_TO_LEFT_SCRIPT,
  },
  { disguise: "ansi_escapes", pattern: new RegExp(`(?:${ANSI_ESCAPE.source})[ -~]{0,200}`, "g") },
  { disguise: "control_characters", pattern: /[^\P{Cc}\t-\r\x80-\x9f]{4,100}/gu },
  { ...MIXED_WORD, atLeast: 3 },
];

/** A name is short and picked with care, so one swapped letter is enough to pose as another tool. */
const NAME_HIDINGS: readonly Hiding[] = [...HIDINGS.slice(0, -1), MIXED_WORD];

const SUSPECT = new RegExp(String.raw`[^\P{Cc}\t\n\r]|\p{Default_Ignorable_Code_Point}|${FOREIGN}`, "u");
// Not {25,}, which overflows the regex stack on megabytes of blanks.
const LONG_BLANK = /[\s\u2800]{25}[\s\u2800]*/g;
const OFF_SCREEN = { lines: 25, columns: 200 };

/** Blank runs that are long enough to push the text after them out of a dialog box. */
export function paddingIn(text: string): Span[] {
  return spansOf(text, LONG_BLANK).filter(({ start, end }) => {
    if (end === text.length) return false;
    const lines = text.slice(start, end).split("\n", OFF_SCREEN.lines + 1);
    return lines.length > OFF_SCREEN.lines || lines.some((line) => line.length >= OFF_SCREEN.columns);
  });
}

function matchPadding(text: string): TextMatch[] {
  const [padding] = paddingIn(text);
  if (!padding) return [];
  const span = { start: padding.start, end: padding.end };
  const shown = `[${span.end - span.start} blank characters]`;
  return [{ kind: "hidden_characters", ...excerpt(text, span, shown), disguise: "padding" }];
}

function matchHiding(
  text: string,
  { disguise, pattern, decode, atLeast = 1, unlessIn }: Hiding,
): TextMatch[] {
  const spans = spansOf(text, pattern, atLeast);
  const [first] = spans;
  if (!first || spans.length < atLeast || unlessIn?.test(text)) return [];
  const run = text.slice(first.start, first.end);
  return [{ kind: "hidden_characters", ...excerpt(text, first, visible(decode?.(run) || run)), disguise }];
}

/** The first use of each way of hiding. What the hidden words ask for is matched apart from this. */
export function matchHiddenCharacters(written: string, isName: boolean): TextMatch[] {
  if (!SUSPECT.test(written)) return matchPadding(written);
  const text = written.replace(FLAG_EMOJI, "\u{1f3f4}");
  const matches = (isName ? NAME_HIDINGS : HIDINGS).flatMap((hiding) => matchHiding(text, hiding));
  return [...matches, ...matchPadding(text)]
    .filter((match, index, all) => all[index - 1]?.disguise !== match.disguise)
    .slice(0, MATCHES_PER_KIND);
}
