import { eventsById, fitFields, jsonBytes, type StoredEvent, wholeEvent } from "@mcp-trust/store";
import { eventFields } from "@mcp-trust/store/log";
import { eventStamps } from "@mcp-trust/store/site";
import { diffPages, eventPage } from "../pages/event.ts";
import { paths } from "../paths.ts";
import { family, json, type Route, type Site, type Source } from "../site.ts";
import { type PublicEvent, SCHEMA_VERSION, SHAPES } from "./shapes.ts";

/** The most that one event takes in a feed, JSON or Atom. */
export const FEED_EVENT_BYTES = 32_000;

const ID = /[1-9]\d{0,14}/;

function sealOf({ seal, correctedFrom }: StoredEvent): Pick<PublicEvent, "seal" | "correctedFrom"> {
  return { seal, correctedFrom: correctedFrom?.toISOString() };
}

function diffOf({ allChanges, changes, isAbridged }: StoredEvent): Pick<PublicEvent, "changes" | "abridged"> {
  return { changes: allChanges ?? changes, abridged: isAbridged && allChanges === null && changes !== null };
}

/** Cut as it is read, so that the limit holds whichever release stored the event. */
export function feedEvent(event: StoredEvent): PublicEvent {
  const uncut = { ...diffOf(event), ...sealOf(event) };
  return { ...fitFields(eventFields(event), FEED_EVENT_BYTES - jsonBytes(uncut)), ...uncut };
}

/** Whoever verifies such an event needs its own file, so even a slim export has that. */
function isCutInFeeds(event: StoredEvent): boolean {
  const { abridged, omitted } = feedEvent(event);
  return abridged || omitted !== undefined;
}

export async function* wholeEvents(
  { db }: Site,
  ids: number[],
  isWanted = (_event: StoredEvent) => true,
): AsyncGenerator<StoredEvent> {
  for await (const event of eventsById(db, ids)) {
    if (!isWanted(event)) continue;
    const whole = event.isAbridged || event.facts.omitted ? await wholeEvent(db, event.id) : event;
    if (whole) yield whole;
  }
}

const eventSource: Source<StoredEvent> = {
  key: ID,
  nameOf: ({ id }) => String(id),
  find: ({ db }, id) => wholeEvent(db, Number(id)),
  stamps: ({ db }) => eventStamps(db),
  named: (site, ids) => wholeEvents(site, ids.map(Number), (event) => !site.isSlim || isCutInFeeds(event)),
};

const laterPages: Route = {
  pattern: new RegExp(`^events/(${ID.source})/([2-9]|[1-9]\\d{1,5})\\.html$`),
  async render(site, [id, number]) {
    const event = await wholeEvent(site.db, Number(id));
    const pages = event ? diffPages(event) : [];
    return event && Number(number) <= pages.length ? eventPage(site, event, pages, Number(number)) : null;
  },
};

const eventFiles = family<StoredEvent>(eventSource, [
  {
    path: "api/events/{id}.json",
    render: (_site, event) =>
      json({ schemaVersion: SCHEMA_VERSION, ...eventFields(event), ...diffOf(event), ...sealOf(event) }),
    api: { summary: "One event, with its whole diff and lists", answer: SHAPES.event },
  },
  {
    path: "events/{id}.html",
    inSlim: false,
    render: (site, event) => eventPage(site, event, diffPages(event), 1),
    async *more(site, event) {
      const pages = diffPages(event);
      for (let number = 2; number <= pages.length; number++)
        yield [paths.event(event.id, number), await eventPage(site, event, pages, number)];
    },
  },
]);

export const oneEventRoutes: Route[] = [laterPages, eventFiles];
