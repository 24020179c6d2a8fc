import { layout } from "../html/layout.ts";
import { html } from "../html/markup.ts";
import { intro } from "../html/parts.ts";

const TITLES = { 400: "Bad request", 404: "Not in the index", 503: "Back in a moment" };

/** A 404 does not repeat what was asked for, so a host that opted out looks like any other stranger. */
export function problemPage(root: string, status: keyof typeof TITLES, error: string): string {
  const title = TITLES[status];
  const lead = status === 404 ? "We have no page at this address." : `We cannot answer: ${error}.`;
  const onwards = html`<p class="more"><a href="${root}">Search the index</a></p>`;
  return layout(root, { title }, [intro(title, lead, `Error ${status}`), onwards]);
}
