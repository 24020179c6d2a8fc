import { EVENT_KINDS, type EventKind } from "@mcp-trust/judge";
import {
  type EventFilter,
  eventIds,
  eventsById,
  readState,
  type StoredEvent,
  wholeEvent,
} from "@mcp-trust/store";
import { listHead } from "./endpoints.ts";
import { readEventFilter } from "./event-filter.ts";
import { type PublicEvent, SCHEMA_VERSION } from "./shapes.ts";
import { type Document, json, jsonList, type Route, type Site, single } from "./site.ts";

const PAGE_SIZE = 1000;

const FEEDS: Record<string, readonly EventKind[]> = {
  drift: ["tools", "instructions"],
  "a2a-drift": ["a2a"],
  changes: EVENT_KINDS,
};

export function publicEvent(event: StoredEvent): PublicEvent {
  const { id, kind, severity, sentence, host, url, names, allChanges, changes } = event;
  return {
    id,
    at: event.at.toISOString(),
    kind,
    severity,
    sentence,
    group: event.groupKey,
    host,
    endpointId: kind === "a2a" ? null : event.owner,
    url,
    names,
    ...event.facts,
    changes: allChanges ?? changes,
    abridged: event.isAbridged && allChanges === null && changes !== null,
  };
}

/** Page n holds the ids above (n - 1) × 1,000, up to n × 1,000, for good. */
function pageOf(id: number): number {
  return Math.ceil(id / PAGE_SIZE);
}

function filterFor(feed: string, query: URLSearchParams): EventFilter {
  const asked = readEventFilter(query);
  return { ...asked, kinds: FEEDS[feed]?.filter((kind) => asked.kinds?.includes(kind) ?? true) };
}

function withQuery(path: string, query: URLSearchParams): string {
  return query.size > 0 ? `${path}?${query}` : path;
}

async function feedDocument(site: Site, ids: number[], links: object): Promise<Document> {
  const head = { ...listHead(site), epoch: await readState(site.db, "epoch"), ...links };
  return jsonList(head, "events", eventsById(site.db, ids), publicEvent);
}

async function olderPage({ db }: Site, filter: EventFilter, upTo: number): Promise<number | null> {
  const [id] = await eventIds(db, { ...filter, upTo }, "newest", 1);
  return id === undefined ? null : pageOf(id);
}

async function newest(site: Site, feed: string, query: URLSearchParams): Promise<Document> {
  const filter = filterFor(feed, query);
  const found = await eventIds(
    site.db,
    filter,
    filter.after === undefined ? "newest" : "oldest",
    PAGE_SIZE + 1,
  );
  const [ids, beyond] = [found.slice(0, PAGE_SIZE), found[PAGE_SIZE]];
  if (filter.after === undefined) {
    const older = beyond === undefined ? null : withQuery(`${feed}/${pageOf(beyond)}.json`, query);
    return feedDocument(site, ids, { older });
  }
  const onwards = new URLSearchParams(query);
  onwards.set("after", String(ids.at(-1)));
  return feedDocument(site, ids, {
    older: null,
    next: beyond === undefined ? null : `${feed}.json?${onwards}`,
  });
}

async function fixedPage(site: Site, feed: string, page: number, query: URLSearchParams): Promise<Document> {
  const filter = { ...filterFor(feed, query), after: undefined };
  const after = (page - 1) * PAGE_SIZE;
  const ids = await eventIds(site.db, { ...filter, after, upTo: page * PAGE_SIZE }, "newest", PAGE_SIZE);
  const older = await olderPage(site, filter, after);
  return feedDocument(site, ids, { older: older === null ? null : withQuery(`${older}.json`, query) });
}

function pagesRoute(feed: string): Route {
  return {
    pattern: new RegExp(`^api/${feed}/([1-9]\\d{0,11})\\.json$`),
    render: (site, [page], query) => fixedPage(site, feed, Number(page), query),
    async *files(site) {
      const filter = { kinds: FEEDS[feed] };
      let page = await olderPage(site, filter, Number.MAX_SAFE_INTEGER);
      for (; page !== null; page = await olderPage(site, filter, (page - 1) * PAGE_SIZE)) {
        yield [`api/${feed}/${page}.json`, await fixedPage(site, feed, page, new URLSearchParams())];
      }
    },
  };
}

async function oneEvent({ db }: Site, id: number): Promise<Document | null> {
  const event = await wholeEvent(db, id);
  return event && json({ schemaVersion: SCHEMA_VERSION, ...publicEvent(event) });
}

const eventRoute: Route = {
  pattern: /^api\/events\/([1-9]\d{0,14})\.json$/,
  render: (site, [id]) => oneEvent(site, Number(id)),
  async *files(site) {
    for (let ids = [0]; ids.length > 0; ) {
      ids = await eventIds(site.db, { after: ids.at(-1) }, "oldest", PAGE_SIZE);
      for await (const event of eventsById(site.db, ids)) {
        const whole = event.isAbridged
          ? await oneEvent(site, event.id)
          : json({ schemaVersion: SCHEMA_VERSION, ...publicEvent(event) });
        if (whole) yield [`api/events/${event.id}.json`, whole];
      }
    }
  },
};

export const eventRoutes: Route[] = [
  eventRoute,
  ...Object.keys(FEEDS).flatMap((feed) => [
    pagesRoute(feed),
    single(`api/${feed}.json`, (site, query) => newest(site, feed, query)),
  ]),
];
