import type { StoredEvent } from "@mcp-trust/store";
import { type Group, whereOf } from "../queries/groups.ts";
import { linkTo } from "../slim.ts";
import { diffOf, placeOf } from "./change-card.ts";
import { type Content, type Here, html, line, type Markup, sentence, when } from "./markup.ts";
import { quiet, tag } from "./parts.ts";
import { KIND_WORDS, SEVERITY_WORDS } from "./vocabulary.ts";

/** A grade's move ranks as wording in the feeds, which would puzzle a reader. */
export function eventTag({ kind, severity }: StoredEvent): Markup {
  return tag(kind === "grade" ? { label: "Grade", tone: "none" } : SEVERITY_WORDS[severity]);
}

function entry(here: Here, event: StoredEvent, about: Content, more?: Content): Markup {
  return html`<li>${eventTag(event)}
<div><a href="${here.root}${linkTo.event(here, event)}">${sentence(event.sentence, 200)}</a>
<small>${about} · ${when(here, event.at)}</small>${more}</div></li>`;
}

export function groupList(here: Here, groups: Group[]): Markup {
  const entries = groups.map((group) =>
    entry(here, group.event, `${line(whereOf(group), 120)} · ${KIND_WORDS[group.event.kind]}`),
  );
  return html`<ul class="events">${entries}</ul>`;
}

export function feedLink({ root }: Here, path: string, owner: "endpoint" | "agent"): Markup {
  return html`<a href="${root}${path}">Atom feed of this ${owner}'s changes</a>`;
}

/** The changes of one endpoint or agent, each with its first word diffs. */
export function history(here: Here, events: StoredEvent[]): Markup {
  if (events.length === 0) return quiet("No change has been seen.");
  const entries = events.map((event) => {
    const worded = (event.changes ?? []).filter(({ words }) => words).slice(0, 3);
    return entry(
      here,
      event,
      KIND_WORDS[event.kind],
      worded.map((change) => [placeOf(change), diffOf(change)]),
    );
  });
  return html`<ul class="events">${entries}</ul>`;
}
