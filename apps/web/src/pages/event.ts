import { asString } from "@mcp-trust/core";
import type { Change } from "@mcp-trust/judge";
import { jsonBytes, type StoredEvent } from "@mcp-trust/store";
import { type Sibling, siblingsOf } from "@mcp-trust/store/site";
import { capabilityTags } from "../html/capabilities.ts";
import { changeCard } from "../html/change-card.ts";
import { feedLink } from "../html/changes.ts";
import { page } from "../html/layout.ts";
import { type Content, type Here, html, line, sentence, utc } from "../html/markup.ts";
import { bullets, facts, pageLinks, quiet, section, tag } from "../html/parts.ts";
import { KIND_WORDS, SEVERITY_WORDS } from "../html/vocabulary.ts";
import { paths } from "../paths.ts";
import type { Document, Site } from "../site.ts";

const PAGE_CHANGES = 100;
/** Of the changes as JSON. */
const PAGE_BYTES = 100_000;
const SIBLINGS_SHOWN = 20;

function feedPath({ kind, host, owner }: StoredEvent): string {
  return kind === "a2a" ? paths.agentFeed(host) : paths.endpointFeed(owner);
}

function about(here: Here, event: StoredEvent): Content {
  const { root } = here;
  const { id, kind, severity, owner, otherOwner, host, url, names } = event;
  const [oldHash, newHash] = [asString(event.facts.oldHash), asString(event.facts.newHash)];
  const subject = html`<a href="${root}${kind === "a2a" ? paths.agent(host) : paths.endpoint(owner)}">${line(url ?? host)}</a>`;
  return facts({
    [kind === "a2a" ? "Agent" : "Endpoint"]: subject,
    Before:
      otherOwner && html`<a href="${root}${paths.endpoint(otherOwner)}">The endpoint that it pointed to</a>`,
    "Listed as": line(names.join(", ")),
    Seen: utc(event.at),
    Severity: html`${tag(SEVERITY_WORDS[severity])} <span class="quiet">${SEVERITY_WORDS[severity].meaning}</span>`,
    "New capabilities": capabilityTags(event.capabilities),
    Hash: (oldHash ?? newHash) && html`<code>${oldHash ?? "none"}</code> → <code>${newHash ?? "none"}</code>`,
    Follow: feedLink(here, feedPath(event), kind === "a2a" ? "agent" : "endpoint"),
    Data: html`<a href="${root}api/events/${id}.json">This event as JSON</a>`,
  });
}

/** The whole diff, worst first, split so that each page holds few changes or short ones. */
export function diffPages({ allChanges, changes }: StoredEvent): Change[][] {
  const pages: Change[][] = [];
  let [current, bytes]: [Change[], number] = [[], 0];
  for (const change of allChanges ?? changes ?? []) {
    const size = jsonBytes(change);
    if (pages.length === 0 || current.length === PAGE_CHANGES || bytes + size > PAGE_BYTES) {
      [current, bytes] = [[], 0];
      pages.push(current);
    }
    current.push(change);
    bytes += size;
  }
  return pages;
}

function diff({ root }: Here, { id, changes }: StoredEvent, pages: Change[][], number: number): Content {
  if (changes === null) return quiet("The diff was dropped, to keep this server's history within its limit.");
  const shown = pages[number - 1];
  if (!shown) return null;
  const links = pageLinks(number, pages.length, (other) => root + paths.event(id, other));
  return section("diff", "What changed", html`<ul class="boxes">${shown.map(changeCard)}</ul>${links}`);
}

function elsewhere({ root }: Here, others: Sibling[]): Content {
  if (others.length === 0) return null;
  const links = others
    .slice(0, SIBLINGS_SHOWN)
    .map(({ id, host, url }) => html`<a href="${root}${paths.event(id)}">${line(url ?? host, 120)}</a>`);
  return section(
    "group",
    "The same edit on the same day",
    bullets([...links, others.length > links.length && "and more"]),
  );
}

export async function eventPage(
  site: Site,
  event: StoredEvent,
  pages: Change[][],
  number: number,
): Promise<Document> {
  const others = await siblingsOf(site.db, event, SIBLINGS_SHOWN + 1);
  return page(
    site,
    paths.event(event.id, number),
    { title: `A change on ${event.host}`, section: "changes/", feed: feedPath(event) },
    (here) => html`<div class="intro"><p class="kicker">Change · ${KIND_WORDS[event.kind]}</p>
<h1 class="long">${sentence(event.sentence, 400)}</h1></div>
${about(here, event)}${diff(here, event, pages, number)}${elsewhere(here, others)}`,
  );
}
