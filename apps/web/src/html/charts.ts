import { type Content, count, html, type Markup, percent } from "./markup.ts";

// Sizes are SVG attributes, because the content policy allows no inline style.

export interface Share {
  label: string;
  count: number;
  /** The class that gives its colour. */
  tone: string;
  link?: string;
}

function named({ label, link }: Share): Content {
  return link ? html`<a href="${link}">${label}</a>` : label;
}

function width(part: number, whole: number): string {
  return `${((100 * part) / Math.max(1, whole)).toFixed(2)}%`;
}

/** One bar, split among the shares, above their legend. */
export function splitBar(shares: Share[], whole: number): Markup {
  const present = shares.filter((share) => share.count > 0);
  let before = 0;
  const pieces = present.map((share) => {
    const x = width(before, whole);
    before += share.count;
    return html`<rect class="${share.tone}" x="${x}" width="${width(share.count, whole)}" height="100%"/>`;
  });
  const legend = present.map(
    (share) => html`<li class="state ${share.tone}">${named(share)} <b>${count(share.count)}</b></li>`,
  );
  return html`<svg class="split" aria-hidden="true">${pieces}</svg><ul class="legend">${legend}</ul>`;
}

/** A bar to each share, all on the scale of the largest. */
export function barList(shares: Share[], whole: number): Markup {
  const largest = Math.max(...shares.map((share) => share.count));
  const rows = shares.map(
    (share) => html`<tr><th scope="row">${named(share)}</th>
<td><svg aria-hidden="true"><rect class="${share.tone}" width="${width(share.count, largest)}" height="100%" rx="2"/></svg></td>
<td>${count(share.count)}</td><td class="quiet">${percent(share.count, whole)}</td></tr>`,
  );
  return html`<table class="bars">${rows}</table>`;
}

interface Column {
  /** Null for no measurement, which is drawn as a grey stub. */
  value: number | null;
  tone: string;
  title: string;
}

export interface Series {
  name: string;
  summary: string;
  top: number;
  /** How many columns there is room for. The newest is at the right. */
  slots: number;
  columns: Column[];
}

const HEIGHT = 60;

export function columnChart({ name, summary, top, slots, columns }: Series): Markup {
  const shown = columns.slice(-slots);
  const bars = shown.map(({ value, tone, title }, at) => {
    const height = Math.max(3, Math.round((HEIGHT * (value ?? 0)) / top));
    const place = html`x="${10 * (slots - shown.length + at) + 1}" y="${HEIGHT - height}"`;
    const colour = value === null ? "none" : tone;
    return html`<rect class="${colour}" ${place} width="8" height="${height}"><title>${title}</title></rect>`;
  });
  return html`<figure class="chart"><figcaption><b>${name}</b> <span class="quiet">${summary}</span></figcaption>
<svg viewBox="0 0 ${10 * slots} ${HEIGHT}" preserveAspectRatio="none" role="img" aria-label="${name}: ${summary}">
${bars}</svg></figure>`;
}
