import { EVENT_KINDS, type EventKind } from "@mcp-trust/judge";
import { type EventFilter, eventIds, eventsById, readState } from "@mcp-trust/store";
import { logSize } from "@mcp-trust/store/log";
import { stampOfEvents } from "@mcp-trust/store/site";
import { reading } from "../http/parameters.ts";
import { withQuery } from "../paths.ts";
import { type Document, jsonList, type Route, type Site, single } from "../site.ts";
import { listHead } from "./endpoints.ts";
import { EVENT_PARAMETERS, readEventFilter } from "./event-filter.ts";
import { feedEvent, oneEventRoutes } from "./one-event.ts";
import { SHAPES } from "./shapes.ts";

const PAGE_SIZE = 1000;
const FIXED_PAGE_PARAMETERS = Object.keys(EVENT_PARAMETERS).filter((name) => name !== "after");

interface Feed {
  name: keyof typeof SHAPES;
  about: string;
  kinds: readonly EventKind[];
}

const FEEDS: Feed[] = [
  {
    name: "drift",
    about: "changes to tools, their metadata and instructions",
    kinds: ["tools", "metadata", "instructions"],
  },
  { name: "a2a-drift", about: "changes to agent cards", kinds: ["a2a"] },
  { name: "changes", about: "events of every kind", kinds: EVENT_KINDS },
];

/** Page n holds the ids above (n - 1) × 1,000, up to n × 1,000, for good. */
function pageOf(id: number): number {
  return Math.ceil(id / PAGE_SIZE);
}

function filterFor(feed: Feed, query: URLSearchParams): EventFilter {
  const asked = readEventFilter(query);
  return { ...asked, kinds: feed.kinds.filter((kind) => asked.kinds?.includes(kind) ?? true) };
}

async function feedDocument(site: Site, ids: number[], links: object): Promise<Document> {
  const head = { ...listHead(site), epoch: await readState(site.db, "epoch"), ...links };
  return jsonList(head, "events", eventsById(site.db, ids), feedEvent);
}

async function olderPage({ db }: Site, filter: EventFilter, upTo: number): Promise<number | null> {
  const [id] = await eventIds(db, { ...filter, upTo }, "newest", 1);
  return id === undefined ? null : pageOf(id);
}

async function newest(site: Site, feed: Feed, query: URLSearchParams): Promise<Document> {
  const filter = filterFor(feed, query);
  const order = filter.after === undefined ? "newest" : "oldest";
  // Read first, so that the page lacks nothing below it.
  const size = { logSize: await logSize(site.db) };
  const found = await eventIds(site.db, filter, order, PAGE_SIZE + 1);
  const [ids, beyond] = [found.slice(0, PAGE_SIZE), found[PAGE_SIZE]];
  if (order === "newest") {
    const older = beyond === undefined ? null : withQuery(`${feed.name}/${pageOf(beyond)}.json`, query);
    return feedDocument(site, ids, { ...size, older });
  }
  const onwards = new URLSearchParams(query);
  onwards.set("after", String(ids.at(-1)));
  return feedDocument(site, ids, {
    older: null,
    next: beyond === undefined ? null : `${feed.name}.json?${onwards}`,
  });
}

async function isFull({ db }: Site, page: number): Promise<boolean> {
  return (await eventIds(db, { after: page * PAGE_SIZE }, "oldest", 1)).length > 0;
}

async function fixedPage(site: Site, feed: Feed, page: number, query: URLSearchParams): Promise<Document> {
  const filter = filterFor(feed, query);
  const after = (page - 1) * PAGE_SIZE;
  const size = await logSize(site.db);
  const isClosed = await isFull(site, page);
  const ids = await eventIds(site.db, { ...filter, after, upTo: page * PAGE_SIZE }, "newest", PAGE_SIZE);
  const older = await olderPage(site, filter, after);
  return feedDocument(site, ids, {
    logSize: isClosed ? undefined : size,
    older: older === null ? null : withQuery(`${older}.json`, query),
  });
}

function pagesRoute(feed: Feed): Route {
  return {
    pattern: new RegExp(`^api/${feed.name}/([1-9]\\d{0,11})\\.json$`),
    render: (site, [page], query) => fixedPage(site, feed, Number(page), query),
    async *files(site, earlier) {
      const filter = { kinds: feed.kinds };
      for (let page = await olderPage(site, filter, Number.MAX_SAFE_INTEGER); page !== null; ) {
        const [after, upTo] = [(page - 1) * PAGE_SIZE, page * PAGE_SIZE];
        const older = await olderPage(site, filter, after);
        const size = (await isFull(site, page)) ? null : await logSize(site.db);
        const stamp = [page, older, size, await stampOfEvents(site.db, { after, upTo })].join();
        if (!earlier.keep(stamp))
          yield [
            `api/${feed.name}/${page}.json`,
            await fixedPage(site, feed, page, new URLSearchParams()),
            stamp,
          ];
        page = older;
      }
    },
    api: [
      {
        path: `api/${feed.name}/{page}.json`,
        summary: `Older ${feed.about}, by fixed ranges of 1,000 ids`,
        answer: SHAPES[feed.name],
        query: EVENT_PARAMETERS,
      },
    ],
  };
}

export const eventRoutes: Route[] = [
  ...oneEventRoutes,
  ...FEEDS.flatMap((feed) => [
    reading(FIXED_PAGE_PARAMETERS, pagesRoute(feed)),
    single(`api/${feed.name}.json`, (site, query) => newest(site, feed, query), {
      summary: `The newest ${feed.about}`,
      answer: SHAPES[feed.name],
      query: EVENT_PARAMETERS,
    }),
  ]),
];
