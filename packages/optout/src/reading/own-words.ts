const SIGN_OFF =
  /^(?:(?:with )?(?:(?:best|kind|kindest|warm) )?(?:regards|wishes)|best|cheers|(?:yours )?sincerely|(?:many )?thanks(?: in advance| and regards)?|thank you|br|mit freundlichen grüßen|viele grüße|cordialement|saludos)[,.!]?$/i;
const SIGNATURE_START = /^(?:--|__+|sent from my .*|get outlook for .*)$/i;
const QUOTE_START = /^(?:-{2,} ?(?:original|forwarded) message ?-{2,}|begin forwarded message:)$/i;
const QUOTED_HEADERS = /^\*?(?:from|von|de) ?:.*\n\*?(?:sent|date|to|gesendet|envoyé|enviado) ?:/i;
const ATTRIBUTION = /\b(?:wrote|schrieb.*|a écrit ?|escribió):$/i;
const LONGEST_MARKER = 300;

function endsOwnWords(line: string, next: string): boolean {
  if (line.length > LONGEST_MARKER) return false;
  return SIGNATURE_START.test(line) || QUOTE_START.test(line) || QUOTED_HEADERS.test(`${line}\n${next}`);
}

/** A body without its quoted reply and its signature. What is written under a quote counts. */
export function ownWords(body: string): string {
  const lines = body.split(/\r\n|\r|\n/).map((line) => line.trim());
  const kept: string[] = [];
  for (const [at, line] of lines.entries()) {
    if (endsOwnWords(line, lines[at + 1] ?? "")) break;
    // "Thanks!" may also open an answer, and then the request comes after it.
    const isOpening = /^thank.*[.!]$/i.test(line) && !kept.some((earlier) => earlier.split(" ").length > 2);
    if (SIGN_OFF.test(line) && !isOpening) break;
    const isQuote = line.startsWith(">") || (line.length <= LONGEST_MARKER && ATTRIBUTION.test(line));
    kept.push(isQuote ? "" : line);
  }
  return kept.join("\n");
}
