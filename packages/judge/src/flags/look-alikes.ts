/** For each Latin letter, the Cyrillic, Greek, Armenian and small-capital letters that pass for it. */
const LOOK_ALIKES: Record<string, string> = {
  a: "аАαΑɑᴀ",
  b: "ВЬΒʙ",
  c: "сСϲᴄ",
  d: "ԁᴅ",
  e: "еЕΕεᴇ",
  f: "ꜰ",
  g: "ɡɢց",
  h: "һНΗʜհ",
  i: "іІιΙıɪ",
  j: "јЈϳᴊ",
  k: "кКκΚᴋ",
  l: "ӏʟ",
  m: "МΜᴍ",
  n: "Νɴո",
  o: "оОοΟᴏօ",
  p: "рРρΡᴘ",
  q: "ԛ",
  r: "ʀ",
  s: "ѕЅꜱ",
  t: "ТΤτᴛ",
  u: "υᴜս",
  v: "νѵᴠ",
  w: "ԝᴡ",
  x: "хХχΧ",
  y: "уУΥʏ",
  z: "Ζᴢ",
};

const LATIN_FOR = new Map(
  Object.entries(LOOK_ALIKES).flatMap(([latin, others]) =>
    [...others].map((other) => [other, other === other.toLowerCase() ? latin : latin.toUpperCase()] as const),
  ),
);
const LOOK_ALIKE = new RegExp(`[${[...LATIN_FOR.keys()].join("")}]`, "g");

/** Accented, full-width, circled and mathematical letters. Not all of Unicode: some grow 18-fold. */
const DECORATED =
  /[\u00c0-\u024f\u1e00-\u1eff\u2100-\u2134\u24b6-\u24e9\ufb00-\ufb06\uff01-\uff5e\u{1d400}-\u{1d7ff}]{1,200}/gu;
const COMBINING_MARKS = /[\u0300-\u036f]+/g;

export function toLatin(text: string): string {
  return text
    .replace(DECORATED, (run) => run.normalize("NFKD"))
    .replace(COMBINING_MARKS, "")
    .replace(LOOK_ALIKE, (letter) => LATIN_FOR.get(letter) ?? letter);
}
