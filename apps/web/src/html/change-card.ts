import type { Json } from "@mcp-trust/core";
import type { Change, WordEdit } from "@mcp-trust/judge";
import { type Content, html, line, type Markup, prose, sentence } from "./markup.ts";
import { quiet, tag } from "./parts.ts";
import { SEVERITY_WORDS } from "./vocabulary.ts";

function edit({ op, text }: WordEdit): Content {
  const shown = prose(text, 20_000);
  return op === "same" ? shown : op === "added" ? html`<ins>${shown}</ins>` : html`<del>${shown}</del>`;
}

function valueEdit(op: WordEdit["op"], value: Json): Content {
  const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
  return value !== null && html`<div>${edit({ op, text })}</div>`;
}

export function diffOf({ type, words, before, after }: Change): Content {
  if (type === "flag_raised" && typeof after === "string")
    return html`<div class="quoted"><mark>${prose(after)}</mark></div>`;
  if (words) return html`<div class="quoted">${words.map(edit)}</div>`;
  if (before === null && after === null) return null;
  return html`<div class="quoted mono">${valueEdit("removed", before)}${valueEdit("added", after)}</div>`;
}

export function placeOf({ tool, pointer }: Change): Content {
  const place = [tool, pointer].filter(Boolean).join(" ");
  return place && quiet(html`<code>${line(place)}</code>`);
}

export function changeCard(change: Change): Markup {
  return html`<li><p>${tag(SEVERITY_WORDS[change.severity])} ${sentence(change.sentence)}</p>
${placeOf(change)}${diffOf(change)}</li>`;
}
