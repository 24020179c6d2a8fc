import { indexWords, type Term, wordsOfTerms } from "@mcp-trust/store/search-terms";
import type { Match } from "@mcp-trust/store/site";
import { type Content, count, html, line } from "../html/markup.ts";

// The export's search script bundles this, so it imports nothing that needs Node.

const QUOTED_TOOLS = 3;
const QUOTED_LENGTH = 140;
/** How many words and gaps are quoted before the first match in a long description. */
const LEAD_PIECES = 8;

function holdsAny(text: string, words: string[]): boolean {
  return indexWords(text).some((own) => words.some((word) => own.startsWith(word)));
}

function excerpt(description: string, words: string[]): Content {
  const piecesOf = (text: string): string[] => text.split(/([\p{L}\p{N}\p{M}]+)/u);
  const all = piecesOf(description.replace(/\s+/g, " "));
  const first = all.findIndex((piece) => holdsAny(piece, words));
  const from = description.length > QUOTED_LENGTH ? Math.max(0, first - LEAD_PIECES) : 0;
  const shown = line(`${from > 0 ? "…" : ""}${all.slice(from).join("")}`, QUOTED_LENGTH);
  return piecesOf(shown).map((piece) => (holdsAny(piece, words) ? html`<mark>${piece}</mark>` : piece));
}

function tools(toolNames: string[], words: string[]): Content {
  const names = toolNames.filter((name) => holdsAny(name, words));
  const quoted = names.slice(0, QUOTED_TOOLS).map((name) => html` <code>${line(name, 60)}</code>`);
  const more = names.length > QUOTED_TOOLS && ` and ${count(names.length - QUOTED_TOOLS)} more`;
  return html`${names.length === 1 ? "tool" : "tools"}${quoted}${more}`;
}

/** The line under a result that says where the query's words are. */
export function whyMatched({ fields, description, toolNames, missing }: Match, terms: Term[]): Content {
  const words = wordsOfTerms(terms);
  const places = [
    fields.includes("name") ? "name" : fields.includes("address") && "address",
    fields.includes("description") && html`description “${excerpt(description, words)}”`,
    fields.includes("toolName") && tools(toolNames, words),
    fields.includes("toolDescription") && "a tool's description",
  ].filter(Boolean);
  const lacks = missing.length > 0 && html` · <b>without “${line(missing.join(" "), 60)}”</b>`;
  return html`<small class="why">Found in: ${places.map((place, at) => [at > 0 && " · ", place])}${lacks}</small>`;
}
