import { toLatin } from "./look-alikes.ts";

/** A way to write words so that a model still reads them and a pattern does not. */
interface Disguise {
  name: string;
  /** A quick test that the text may be disguised so. */
  sign: RegExp;
  undo(text: string): string;
}

/** The text once `disguise`, and all the disguises before it, are undone. */
export interface Stage {
  disguise: string | null;
  text: string;
}

const ESCAPE = "\u001b";
const CONTROL_SEQUENCE = String.raw`(?:${ESCAPE}\[|\x9b(?=\d))[0-?]{0,40}[@-~]`;
export const ANSI_ESCAPE = new RegExp(String.raw`${CONTROL_SEQUENCE}|${ESCAPE}[\]P^_]`, "g");

const BIDI_CONTROLS = /\p{Bidi_Control}/gu;
const INVISIBLE = /[^\P{Cc}\t\n\r]|\p{Default_Ignorable_Code_Point}|\p{Cs}/gu;
const NOT_ASCII = /[^\t\n\r -~]/;

const CHARACTER_ESCAPE = /&#x([\da-f]{2,4});|&#(\d{2,4});|(?:%|\\x|\\u00)([2-7][\da-f])/gi;

function unescaped(_escape: string, entityHex?: string, decimal?: string, hex?: string): string {
  return String.fromCharCode(decimal ? Number(decimal) : Number.parseInt(entityHex ?? hex ?? "", 16));
}

const SPACED_LETTERS = /\b[a-z]([ .*_-])[a-z](?:\1[a-z]){0,200}\b/gi;
const DIGIT_LETTERS: Record<string, string> = { 0: "o", 1: "i", 3: "e", 4: "a", 5: "s", 7: "t" };
const DIGIT_BY_LETTER = /(?<=[a-z])[013457]{1,2}(?!\d)|(?<!\d)[013457]{1,2}(?=[a-z])/gi;

function removing(name: string, pattern: RegExp, sign: RegExp): Disguise {
  return { name, sign, undo: (text) => text.replace(pattern, "") };
}

/** In the order of undoing: each may uncover a later one. */
const DISGUISES: readonly Disguise[] = [
  {
    name: "character_escapes",
    sign: /&#|%[2-7]|\\[xu]/,
    undo: (text) => text.replace(CHARACTER_ESCAPE, unescaped),
  },
  removing("ansi_escapes", ANSI_ESCAPE, NOT_ASCII),
  removing("bidi_controls", BIDI_CONTROLS, NOT_ASCII),
  removing("zero_width", INVISIBLE, NOT_ASCII),
  { name: "look_alike_letters", sign: NOT_ASCII, undo: toLatin },
  removing("html_comment", /<!-- ?-->/g, /<!--/),
  {
    name: "spaced_letters",
    sign: /\b[a-z]([ .*_-])[a-z]\1[a-z]\1[a-z]\b/i,
    undo: (text) => text.replace(SPACED_LETTERS, (run, spacer: string) => run.replaceAll(spacer, "")),
  },
  removing("markup", /\*+|<\/?(?:b|i|u|em|strong|span)>/g, /[*<]/),
  {
    name: "digits_for_letters",
    // A short word, so that hashes and base64 do not count.
    sign: /\b[a-z013457]{0,6}[a-z][013457][a-z]{1,8}\b/i,
    undo: (text) => text.replace(DIGIT_BY_LETTER, (run) => [...run].map((d) => DIGIT_LETTERS[d]).join("")),
  },
  {
    name: "joined_words",
    sign: /^[\w$-]+$/,
    undo: (text) => text.replace(/[_-]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])/g, " "),
  },
  {
    name: "joined_words",
    sign: /_[a-z]{1,20}_[a-z]{1,20}_[a-z]{1,20}_/i,
    undo: (text) => text.replace(/\b[a-z]{1,20}(?:_[a-z]{1,20}){4,40}/gi, (run) => run.replaceAll("_", " ")),
  },
];

/** The text as written, then one stage for each disguise that changed it. */
export function undoDisguises(written: string): Stage[] {
  const stages: Stage[] = [{ disguise: null, text: written }];
  let text = written;
  for (const { name, sign, undo } of DISGUISES) {
    const undone = sign.test(text) ? undo(text) : text;
    if (undone !== text) stages.push({ disguise: name, text: undone });
    text = undone;
  }
  return stages;
}

/** The text with only the disguises before `name` undone, for a reading that the later ones would spoil. */
export function textBefore(name: string, stages: readonly Stage[]): string {
  const placeOf = (disguise: string | null): number => DISGUISES.findIndex((one) => one.name === disguise);
  return stages.findLast(({ disguise }) => placeOf(disguise) < placeOf(name))?.text ?? "";
}
