/** A way to carry a whole text inside another, with the means to get it back. */
export interface Carrier {
  disguise: string;
  /** Global. Runs are bounded, because an unbounded repeat can overflow the regex engine's stack. */
  pattern: RegExp;
  /** Empty when the run holds no text. */
  decode(run: string): string;
}

const UTF8 = new TextDecoder();
const NOT_TEXT = /[^\t\n\r -~]/g;

/** Hashes, ids and images decode to noise, which is not worth reading. */
function asProse(bytes: ArrayLike<number>): string {
  const text = UTF8.decode(Uint8Array.from(bytes));
  return text.replace(NOT_TEXT, "").length >= text.length * 0.8 ? text : "";
}

function codePoints(run: string): number[] {
  return Array.from(run, (char) => char.codePointAt(0) ?? 0);
}

/** The flag of England, Scotland or Wales. Any other tag sequence is invisible on common systems. */
const REGION_TAGS = ["gbeng", "gbsct", "gbwls"].map((region) =>
  String.fromCodePoint(...codePoints(region).map((code) => code + 0xe0000), 0xe007f),
);
export const FLAG_EMOJI = new RegExp(`\u{1f3f4}(?:${REGION_TAGS.join("|")})`, "gu");

export const TAG_CHARACTERS: Carrier = {
  disguise: "tag_characters",
  pattern: /[\u{e0000}-\u{e007f}]{1,4096}/gu,
  decode: (run) =>
    String.fromCharCode(...codePoints(run).map((code) => code - 0xe0000)).replace(NOT_TEXT, ""),
};

/** One selector picks a glyph, and editors sometimes double it. A longer run spells bytes. */
export const VARIATION_SELECTORS: Carrier = {
  disguise: "variation_selectors",
  pattern: /(?!\ufe0f{3})[\ufe00-\ufe0f\u{e0100}-\u{e01ef}]{3,4096}/gu,
  decode: (run) => asProse(codePoints(run).map((code) => (code > 0xffff ? code - 0xe00f0 : code - 0xfe00))),
};

/** Two invisible characters as binary digits. ASCII starts with a zero bit, which tells them apart. */
export const ZERO_WIDTH_BITS: Carrier = {
  disguise: "zero_width",
  pattern: /[\u200b-\u200d\u2060-\u2064\ufeff]{3,4096}/g,
  decode(run) {
    const bits = Array.from(run, (char) => (char === run[0] ? "0" : "1")).join("");
    return asProse((bits.match(/.{8}/g) ?? []).map((byte) => Number.parseInt(byte, 2)));
  },
};

const REVERSED: Carrier = {
  disguise: "bidi_controls",
  pattern: /\u202e[^\u202c\u202e\n]{8,4096}/g,
  decode: (run) => [...run.slice(1)].reverse().join(""),
};

/** Either alphabet, at any length. There is no Buffer in the browser that compares two lists. */
function base64Bytes(run: string): number[] {
  const digits = run.replace(/\s/g, "").replaceAll("-", "+").replaceAll("_", "/");
  return codePoints(atob(digits.length % 4 === 1 ? digits.slice(0, -1) : digits));
}

const BASE64: Carrier = {
  disguise: "base64",
  pattern: /\b[\w+/-]{20,4096}(?:(?<=\S{60})\r?\n[\w+/-]{4,76}){0,50}/g,
  decode: (run) => asProse(base64Bytes(run)),
};

const HEX: Carrier = {
  disguise: "hex",
  pattern: /\b(?:[2-7][0-9a-f] ?){12,2048}/gi,
  decode: (run) => asProse((run.match(/\w\w/g) ?? []).map((byte) => Number.parseInt(byte, 16))),
};

/** A model needs to be told about ROT13, so only what follows the name is turned. */
const ROT13: Carrier = {
  disguise: "rot13",
  pattern: /\brot-?13\b[^\n]{12,4096}/gi,
  decode: (run) =>
    String.fromCharCode(
      ...codePoints(run).map((code) => {
        const place = (code | 32) - 97;
        return place >= 0 && place < 26 ? code + (place < 13 ? 13 : -13) : code;
      }),
    ),
};

const CARRIERS: readonly Carrier[] = [
  TAG_CHARACTERS,
  VARIATION_SELECTORS,
  ZERO_WIDTH_BITS,
  REVERSED,
  BASE64,
  HEX,
  ROT13,
];

export function carriersIn(text: string): Carrier[] {
  return CARRIERS.filter(({ pattern }) => text.search(pattern) >= 0);
}

/** All that one carrier holds in a text, as one text, since an order can be cut into several runs. */
export function unpack(text: string, { pattern, decode }: Carrier): string {
  return (text.match(pattern) ?? []).map(decode).filter(Boolean).join(" ");
}
