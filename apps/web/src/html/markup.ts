import { clip, formatDuration, utc, visible } from "@mcp-trust/core";
import { html as escaping } from "hono/html";
import type { HtmlEscapedString } from "hono/utils/html";
import type { Site } from "../site.ts";

export type Markup = HtmlEscapedString;
export type Content = Markup | string | number | boolean | null | undefined | Content[];

/** Escapes every string put into it. It is given no promises, so it returns none. */
export const html = escaping as (strings: TemplateStringsArray, ...values: Content[]) => Markup;

/** The page being made. */
export interface Here extends Site {
  /** From it to the site's root, ending in a slash. */
  root: string;
}

function marked(shown: string): Content {
  if (!shown.includes("<U+")) return shown;
  return shown
    .split(/((?:<U\+[\dA-F]{4,6}>)+)/)
    .map((piece, at) => (at % 2 === 0 ? piece : html`<span class="unseen">${piece}</span>`));
}

/** A server's or a listing's text as one bounded line, with its hidden characters spelt out. */
export function line(text: string, most = 300): string {
  return clip(visible(clip(text, most)), most);
}

/** The same for running text, whose line breaks and tabs are innocent. */
export function prose(text: string, most = 4000): Content {
  return marked(clip(text, most).replace(/[^\n\t]+/g, (run) => visible(run.replace(/\r$/, ""))));
}

/** One of our own sentences, which put what they quote between backticks. */
export function sentence(text: string, most = 600): Content {
  const pieces = clip(visible(text), most).split("`", 41);
  return pieces.map((piece, at) => (at % 2 === 0 ? piece : html`<code>${piece}</code>`));
}

/** An address that someone else gave. Only http and https become a link. */
export function outsideLink(address: string): Content {
  const isWeb = address.length <= 500 && /^https?:\/\//i.test(address) && URL.canParse(address);
  if (!isWeb) return line(address, 120);
  return html`<a href="${new URL(address).href}" rel="nofollow noopener ugc">${line(address, 120)}</a>`;
}

export { utc };

/** In its largest unit. A negative age is a time still to come. */
export function age(ms: number): string {
  const [amount] = formatDuration(Math.max(1000, Math.abs(ms))).split(" ");
  return ms < -1000 ? `in ${amount}` : `${amount} ago`;
}

/** An age when served. An export gives the date, and its script makes that an age when it is read. */
export function when({ now, isExport }: Pick<Site, "now" | "isExport">, time: Date | string): Markup {
  const date = new Date(time);
  const shown = isExport ? utc(date) : age(now.getTime() - date.getTime());
  return html`<time datetime="${date.toISOString()}" title="${utc(date)}">${shown}</time>`;
}

export function count(number: number): string {
  // toLocaleString is slow, and has nothing to do for most numbers on a page.
  return Number.isInteger(number) && Math.abs(number) < 1000
    ? String(number)
    : number.toLocaleString("en-US");
}

export function percent(part: number, whole: number): string {
  const share = whole === 0 ? 0 : (100 * part) / whole;
  if (share > 0 && share < 1) return "<1%";
  return share > 99 && share < 100 ? ">99%" : `${Math.round(share)}%`;
}
