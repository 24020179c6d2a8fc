const REDACTED = "REDACTED";
/** A shorter piece of a secret turns up in honest text by chance. */
const SHORTEST_PIECE = 8;
const SHORTEST_SECRET = 4;
const PLAIN_WORD = /(?<![a-z])[a-z]{6,12}(?![a-z])/g;

/** Unlike toLowerCase alone, it never changes the length. */
function lower(text: string): string {
  return text.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
}

/** Each way in which a server may write a secret, with the length that the shortest piece has in it. */
function spellingsOf(secret: string): [text: string, pieceLength: number][] {
  const bytes = Buffer.from(secret);
  const hex = bytes.toString("hex");
  // Within a longer text, base64 can begin at any of three bytes.
  const base64 = [0, 1, 2].flatMap((skipped) =>
    (["base64", "base64url"] as const).map((encoding) => bytes.subarray(skipped).toString(encoding)),
  );
  const escaped = [encodeURIComponent(secret), JSON.stringify(secret).slice(1, -1).replaceAll("/", "\\/")];
  const entities = [...bytes].map((byte) => `&#${byte};`).join("");
  const stretched = [hex, entities, ...["%$&", "\\u00$&", "&#x$&;"].map((form) => hex.replace(/../g, form))];
  return [
    ...[secret, ...escaped, ...base64].map((text): [string, number] => [text, SHORTEST_PIECE]),
    ...stretched.map((text): [string, number] => [
      text,
      SHORTEST_PIECE * Math.ceil(text.length / bytes.length),
    ]),
  ];
}

/** Blanks secrets out of what a server said: whole or in part, in any letter case, and in common encodings. */
export class Redactor {
  /** By length. */
  readonly #pieces = new Map<number, Set<string>>();
  /** A key such as `my-description-key` must not blank the word "description". */
  readonly #words = new Set<string>();

  constructor(secrets: string[]) {
    for (const secret of new Set(secrets)) this.#add(secret);
  }

  #add(secret: string): void {
    if (secret.length < SHORTEST_SECRET) return;
    for (const word of secret.match(PLAIN_WORD) ?? [])
      if (word.length < secret.length / 2) this.#words.add(word);
    for (const [spelling, pieceLength] of spellingsOf(secret)) {
      const text = lower(spelling);
      const length = Math.min(pieceLength, text.length);
      const pieces = this.#pieces.get(length) ?? new Set();
      for (let at = 0; at + length <= text.length; at++) pieces.add(text.slice(at, at + length));
      this.#pieces.set(length, pieces);
    }
  }

  #redactText(text: string): string {
    const folded = lower(text);
    let covered: Uint8Array | undefined;
    for (const [length, pieces] of this.#pieces) {
      for (let at = 0; at + length <= folded.length; at++) {
        if (!pieces.has(folded.slice(at, at + length))) continue;
        // A short secret such as "test" is also a part of many words.
        const around = folded.charAt(at - 1) + folded.charAt(at + length);
        if (length < SHORTEST_PIECE && /[a-z]/.test(around)) continue;
        covered ??= new Uint8Array(text.length + 1);
        covered.fill(1, at, at + length);
      }
    }
    if (!covered) return text;
    let [result, end] = ["", 0];
    for (let start = covered.indexOf(1); start !== -1; start = covered.indexOf(1, end)) {
      result += text.slice(end, start);
      end = covered.indexOf(0, start);
      const isWord = this.#words.has(folded.slice(start, end).replace(/^[\W_]|[\W_]$/g, ""));
      result += isWord ? text.slice(start, end) : REDACTED;
    }
    return result + text.slice(end);
  }

  #redactValue(value: unknown): unknown {
    if (typeof value === "string") return this.#redactText(value);
    if (Array.isArray(value)) return value.map((item) => this.#redactValue(item));
    if (typeof value === "number" && Number.isInteger(value) && value >= 10 ** (SHORTEST_PIECE - 1))
      return this.#redactText(String(value)) === String(value) ? value : 0;
    if (typeof value !== "object" || value === null) return value;
    return Object.fromEntries(
      Object.entries(value).map(([key, item]) => [this.#redactText(key), this.#redactValue(item)]),
    );
  }

  /** A copy of plain data, keys included. */
  redact<Seen>(seen: Seen): Seen {
    return this.#pieces.size === 0 ? seen : (this.#redactValue(seen) as Seen);
  }
}
