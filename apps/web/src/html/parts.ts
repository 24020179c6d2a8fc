import type { Grade, State } from "@mcp-trust/judge";
import { type Content, count, type Here, html, type Markup } from "./markup.ts";
import { siteAddress } from "./site-address.ts";
import { STATE_WORDS, type Tone } from "./vocabulary.ts";

export function intro(title: Content, lead: Content, kicker?: Content): Markup {
  return html`<div class="intro">${kicker && html`<p class="kicker">${kicker}</p>`}
<h1>${title}</h1><p class="lead">${lead}</p></div>`;
}

export function section(id: string, title: Content, content: Content): Markup {
  return html`<section id="${id}"><h2>${title}</h2>${content}</section>`;
}

export function quiet(text: Content): Markup {
  return html`<p class="quiet">${text}</p>`;
}

export function tag({ label, tone }: { label: string; tone: Tone }): Markup {
  return html`<span class="tag ${tone}">${label}</span>`;
}

export function stateMark(state: State): Markup {
  return html`<span class="state ${STATE_WORDS[state].tone}">${STATE_WORDS[state].label}</span>`;
}

export function gradeMark(grade: Grade | null, isFresh = true): Markup {
  if (grade === null) return html`<span class="grade none" role="img" aria-label="No grade">–</span>`;
  return html`<span class="grade ${isFresh ? grade : "none"}">${grade}</span>`;
}

/** A fact with no value is left out. */
export function facts(pairs: Record<string, Content>): Markup {
  const rows = Object.entries(pairs).map(
    ([name, value]) => (value || value === 0) && html`<dt>${name}</dt><dd>${value}</dd>`,
  );
  return html`<dl class="facts">${rows}</dl>`;
}

export function table(headings: string[], rows: Content[][]): Markup {
  return html`<table class="plain"><thead><tr>${headings.map((name) => html`<th>${name}</th>`)}</tr></thead>
<tbody>${rows.map((cells) => html`<tr>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`)}</tbody></table>`;
}

export function bullets(items: Content[]): Markup {
  return html`<ul class="bullets">${items.map((item) => item && html`<li>${item}</li>`)}</ul>`;
}

export const PAGE_ROWS = 50;

export function pager(page: number, total: number, link: (page: number) => string): Content {
  return pageLinks(page, Math.ceil(total / PAGE_ROWS), link);
}

export function pageLinks(page: number, pages: number, link: (page: number) => string): Content {
  if (pages <= 1) return null;
  return html`<nav class="pager" aria-label="Pages">
${page > 1 && html`<a rel="prev" href="${link(page - 1)}">← Previous</a>`}
<span>Page ${count(page)} of ${count(pages)}</span>
${page < pages && html`<a rel="next" href="${link(page + 1)}">Next →</a>`}</nav>`;
}

export function select(name: string, label: string, options: [string, string][], chosen?: string): Markup {
  const items = options.map(
    ([value, text]) => html`<option value="${value}"${value === chosen && " selected"}>${text}</option>`,
  );
  return html`<label>${label}<select name="${name}">${items}</select></label>`;
}

/** Text to paste elsewhere. The script adds a button. */
export function copyable(label: string, text: Content): Markup {
  return html`<div class="copy"><span>${label}</span><code>${text}</code></div>`;
}

/** An address for use on another site. Unless the settings say for sure, the script fills in the one being read. */
export function absolute({ settings, isExport }: Here, path: string): Content {
  const root = siteAddress(settings) ?? "/trust/";
  const isSure = isExport ? settings.exportUrl : settings.publicUrl;
  return isSure ? root + path : html`<span data-site>${root}</span>${path}`;
}

export function badgeToCopy(here: Here, badgePath: string, pagePath: string): Markup {
  const markdown = html`[![MCP Trust](${absolute(here, badgePath)})](${absolute(here, pagePath)})`;
  return html`<p><img src="${here.root}${badgePath}" alt="The badge" height="20"></p>
${copyable("Badge, in Markdown", markdown)}`;
}
