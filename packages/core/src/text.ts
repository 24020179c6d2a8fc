/** At most `max` UTF-16 units, never cut inside a surrogate pair. */
export function clip(text: string, max: number): string {
  if (text.length <= max) return text;
  return `${text.slice(0, max - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

const UNSEEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** Letters of the alphabets that can pass for plain Latin ones. */
const ODD =
  "\\u0131\\u0250-\\u02af\\u0370-\\u058f\\u13a0-\\u13ff\\u1d00-\\u1d7f\\ua730\\ua731\\uff21-\\uff3a\\uff41-\\uff5a\\u{1d400}-\\u{1d7ff}";
const ODD_LETTER = new RegExp(`[${ODD}]`, "gu");
const LABEL = `[\\w${ODD}-]`;
const HOST_OR_MAIL = new RegExp(`(?<!${LABEL})${LABEL}{1,64}(?:[.@]${LABEL}{1,64}){1,8}`, "gu");
/** A word of these Cyrillic and Greek letters alone reads as a Latin one. */
const ALL_LOOK_ALIKES = /^[\dасԁеһіјӏорԛѕԝхуοινα]{3,}$/;

export function spellOut(char: string): string {
  return `<U+${(char.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}>`;
}

function withOddLettersSpelt(name: string): string {
  if (!/[a-z]/i.test(name)) return name;
  return name.replace(/[^.@-]+/g, (word) =>
    /[a-z]/i.test(word) || ALL_LOOK_ALIKES.test(word) ? word.replace(ODD_LETTER, spellOut) : word,
  );
}

/**
 * Spells out control and invisible characters, so that hostile text stays one plain line, and the
 * letters by which a host or mail address passes for another.
 */
export function visible(text: string): string {
  const plain = text.replace(UNSEEN, spellOut);
  return plain.search(ODD_LETTER) === -1 ? plain : plain.replace(HOST_OR_MAIL, withOddLettersSpelt);
}

/** Indented JSON. A reader must see what the model will, so invisible characters are written as escapes. */
export function visibleJson(value: unknown): string {
  const unseen = /[\u007f-\u009f\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;
  return JSON.stringify(value, null, 2).replace(unseen, (char) =>
    char
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join(""),
  );
}

/** Postgres text can hold neither NUL nor a lone surrogate. */
export function storable(text: string): string {
  return text.toWellFormed().replaceAll("\0", "\ufffd");
}

/** Not with toLocaleString, whose first call loads the locale data for 10 ms. */
export function plural(count: number, noun: string): string {
  return `${String(count).replace(/\B(?=(?:\d{3})+$)/g, ",")} ${noun}${count === 1 ? "" : "s"}`;
}

/** A file as editors save it: UTF-8 or UTF-16, with or without a byte order mark. */
export function decodeText(bytes: Uint8Array): string {
  const [first, second] = bytes;
  const littleEndian = (first === 0xff && second === 0xfe) || (first !== 0 && second === 0);
  const bigEndian = (first === 0xfe && second === 0xff) || (first === 0 && second !== 0);
  return new TextDecoder(littleEndian ? "utf-16le" : bigEndian ? "utf-16be" : "utf-8").decode(bytes);
}
