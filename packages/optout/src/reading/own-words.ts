import { findMentions } from "./mentions.ts";

const SIGN_OFF =
  /^(?:(?:with )?(?:(?:best|kind|kindest|warm) )?(?:regards|wishes)|best|cheers|(?:yours )?sincerely|(?:many )?thanks(?: in advance| and regards)?|thank you|br|mit freundlichen grüßen|viele grüße|cordialement|saludos)[,.!]?$/i;
const SIGNATURE_START = /^(?:--|__+|sent from my .*|get outlook for .*)$/i;
const QUOTE_START = /^(?:-{2,} ?(?:original|forwarded) message ?-{2,}|begin forwarded message:)$/i;
const QUOTED_HEADERS = /^\*?(?:from|von|de) ?:.*\n\*?(?:sent|date|to|gesendet|envoyé|enviado) ?:/i;
const ATTRIBUTION = /\b(?:wrote|schrieb.*|a écrit ?|escribió):$/i;
const LONGEST_MARKER = 300;
/** A signature links a home page, and seldom this. */
const ENDPOINT_URL = /\/(?:mcp|sse|trust)\b|\/\/mcp\./i;
const LOOK_AHEAD = 5;

function endsOwnWords(line: string, next: string): boolean {
  if (line.length > LONGEST_MARKER) return false;
  return SIGNATURE_START.test(line) || QUOTE_START.test(line) || QUOTED_HEADERS.test(`${line}\n${next}`);
}

/** "Thanks" may open a mail, or stand between the request and its URL. A signature starts with a name. */
function isBeforeRequest(line: string, written: string[], subject: string, after: string[]): boolean {
  if (!/thank/i.test(line)) return false;
  const isOpening = !written.some((earlier) => earlier.split(" ").length > 2);
  if (findMentions([subject, ...written].join("\n")).length > 0) return isOpening && /[.!]$/.test(line);
  const next = after.find(Boolean) ?? "";
  return isOpening || findMentions(next).length > 0 || after.some((later) => ENDPOINT_URL.test(later));
}

/** A body without its quoted reply and its signature. What is written under a quote counts. */
export function ownWords(body: string, subject: string): string {
  const lines = body.split(/\r\n|\r|\n/).map((line) => line.trim());
  const kept: string[] = [];
  let hasThanked = false;
  for (const [at, line] of lines.entries()) {
    if (endsOwnWords(line, lines[at + 1] ?? "")) break;
    if (SIGN_OFF.test(line)) {
      if (hasThanked || !isBeforeRequest(line, kept, subject, lines.slice(at + 1, at + 1 + LOOK_AHEAD)))
        break;
      hasThanked = true;
    }
    const isQuote = line.startsWith(">") || (line.length <= LONGEST_MARKER && ATTRIBUTION.test(line));
    kept.push(isQuote ? "" : line);
  }
  return kept.join("\n");
}
