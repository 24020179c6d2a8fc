import { visible } from "@mcp-trust/core";
import { sha256 } from "@mcp-trust/drift";
import type { Change } from "@mcp-trust/judge";
import { readState } from "@mcp-trust/store";
import { line } from "../html/markup.ts";
import { siteAddress } from "../html/site-address.ts";
import { reading } from "../http/parameters.ts";
import { rootFrom, withQuery } from "../paths.ts";
import { type Group, newestGroups, whereOf } from "../queries/groups.ts";
import { type Document, type Route, type Site, single } from "../site.ts";
import { linkTo } from "../slim.ts";
import { EVENT_PARAMETERS, readEventFilter } from "./event-filter.ts";
import { FEED_EVENT_BYTES } from "./one-event.ts";

export const ATOM_TYPE = "application/atom+xml";

const ENTRIES = 100;
const TEXT_LENGTH = 1000;

/** `visible` also takes out the control characters that XML cannot hold in any form. */
function text(raw: string): string {
  return escapeMarkup(visible(raw).replace(/[\ufffe\uffff]/g, "\ufffd"));
}

function escapeMarkup(raw: string): string {
  return raw.replace(/[&<>"']/g, (char) => `&#${char.charCodeAt(0)};`);
}

function changeHtml({ sentence, words }: Change): string {
  const diff = words?.map(({ op, text: piece }) => {
    const shown = text(piece.replace(/\s+/g, " "));
    return op === "same" ? shown : op === "added" ? `<ins>${shown}</ins>` : `<del>${shown}</del>`;
  });
  return `<li>${text(sentence)}${diff ? `<blockquote>${diff.join("")}</blockquote>` : ""}</li>`;
}

/** Escaping twice can make even an abridged diff too long for a feed. The entry then only links to it. */
function entry(site: Site, group: Group, epoch: string, base: string): string {
  const whole = entryWith(site, group.event.changes?.map(changeHtml).join("") ?? "", group, epoch, base);
  if (Buffer.byteLength(whole) <= FEED_EVENT_BYTES) return whole;
  return entryWith(site, "<li>The changes are on this event's page.</li>", group, epoch, base);
}

function entryWith(site: Site, items: string, group: Group, epoch: string, base: string): string {
  const { id, severity, kind, url, at } = group.event;
  const sentence = line(group.event.sentence, TEXT_LENGTH);
  const content = `<p>${text(line(url ?? "", TEXT_LENGTH))}</p><p>${text(sentence)}</p><ul>${items}</ul>`;
  const asJson = `<link rel="related" type="application/json" href="${base}api/events/${id}.json"/>\n`;
  return `<entry>
<id>urn:mcp-trust:${epoch}:event:${id}</id>
<title>${text(`[${severity}] ${line(whereOf(group), TEXT_LENGTH)}: ${sentence}`)}</title>
<link href="${base}${linkTo.event(site, group.event)}"/>
${site.isSlim ? "" : asJson}<published>${at.toISOString()}</published>
<updated>${group.newestAt.toISOString()}</updated>
<category term="${severity}"/><category term="${kind}"/>
<content type="html">${escapeMarkup(content)}</content>
</entry>
`;
}

interface Heading {
  path: string;
  /** What makes this feed's id differ from every other's. */
  key: string;
  title: string;
}

export async function feedOf(site: Site, { path, key, title }: Heading, groups: Group[]): Promise<Document> {
  const { db, settings } = site;
  const epoch = (await site.remember("epoch", () => readState(db, "epoch"))) ?? "";
  const root = rootFrom(path.replace(/\?.*/s, ""));
  const base = text(siteAddress(settings) ?? root.replace(/^\.\/$/, ""));
  const updated = new Date(Math.max(0, ...groups.map(({ newestAt }) => newestAt.getTime())));
  const body = `<?xml version="1.0" encoding="utf-8"?>
<feed xmlns="http://www.w3.org/2005/Atom">
<id>urn:mcp-trust:${epoch}:feed:${sha256(key).slice(0, 16)}</id>
<title>MCP Trust Index: ${text(title)}</title>
<author><name>MCP Trust Index</name></author>
<link rel="self" href="${base}${text(path)}"/>
<link href="${base || "./"}"/>
<updated>${updated.toISOString()}</updated>
${groups.map((group) => entry(site, group, epoch, base)).join("")}</feed>
`;
  return { type: `${ATOM_TYPE}; charset=utf-8`, body };
}

function atomRoute(path: string, title: string, fixed: Record<string, string> = {}): Route {
  const render = async (site: Site, query: URLSearchParams): Promise<Document> => {
    const filters = new URLSearchParams(query);
    for (const [name, value] of Object.entries(fixed)) filters.set(name, value);
    const heading = { path: withQuery(path, query), key: String(filters), title };
    return feedOf(site, heading, await newestGroups(site.db, readEventFilter(filters), ENTRIES));
  };
  const api = { summary: `The latest ${title}, grouped`, answer: ATOM_TYPE, query: EVENT_PARAMETERS };
  const parameters = Object.keys(EVENT_PARAMETERS).filter((name) => !Object.hasOwn(fixed, name));
  return reading(parameters, single(path, render, api));
}

export const atomRoutes: Route[] = [
  atomRoute("changes.atom", "changes"),
  atomRoute("review.atom", "changes worth a look", { severity: "review" }),
];
