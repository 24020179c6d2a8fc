import { TRANSPORTS } from "@mcp-trust/core";
import { CAPABILITIES, FLAG_KINDS, GRADES, STATES } from "@mcp-trust/judge";
import { listedEndpoints, readState } from "@mcp-trust/store";
import { changedUntil, leftSince, lowestIds, titledRows } from "@mcp-trust/store/site";
import { z } from "zod";
import { endpointLines, type LinedFile } from "../export/endpoint-lines.ts";
import { tidying } from "../http/parameters.ts";
import { queryOf } from "../search/filters.ts";
import { readSearchBox, searchQuery } from "../search/in-database.ts";
import {
  type Document,
  type Earlier,
  jsonList,
  jsonOfEach,
  listOfLines,
  readQuery,
  type Site,
  single,
} from "../site.ts";
import { indexRow, listHead } from "./endpoints.ts";
import { type MirrorHead, SHAPES } from "./shapes.ts";
import { timeParameter } from "./time-parameter.ts";

/** Anybody can make up a query that no cache holds, so the answer to one is kept small. */
const PAGE_SIZE = 1000;

const indexQuery = searchQuery.omit({ sort: true, page: true }).extend({
  after: z
    .string()
    .regex(/^[0-9a-f]{20}$/, "must be an endpoint's id")
    .optional(),
});

const PARAMETERS: Record<keyof typeof indexQuery.shape | "changed_since", string> = {
  q: "What the search box takes: words, a domain or a URL",
  host: "A host name",
  grade: `Any of ${GRADES.join(", ")}, none`,
  state: `Any of ${STATES.join(", ")}`,
  flag: `One of ${FLAG_KINDS.join(", ")}, any, none`,
  capability: `One of ${CAPABILITIES.join(", ")}, any, none`,
  transport: `One of ${TRANSPORTS.join(", ")}`,
  protocol: "A protocol version",
  changed_since: "A day or a time: only rows whose changedAt is not earlier, and the ids that left since",
  after: "Only rows with a higher id, as `next` gives it",
};

/** To be read before the rows, so that a change made meanwhile is met again and not missed. */
export async function mirrorHead({ db, now, remember }: Site): Promise<MirrorHead> {
  // An earlier time is as true, and only makes a mirror read some rows twice.
  const until = await remember("changedUntil", () => changedUntil(db.scans, now));
  return {
    epoch: (await readState(db, "epoch")) ?? "",
    reloadCount: (await readState(db, "reloadCount")) ?? 0,
    changedUntil: (until < now ? until : now).toISOString(),
  };
}

export const ID_OF_ROW = /^\{"id":"(\w+)"/;

const WHOLE_INDEX: LinedFile = {
  path: "api/index.json",
  id: ID_OF_ROW,
  lines: ({ db, now }, ids) => jsonOfEach(listedEndpoints(db, ids), (row) => indexRow(row, now)),
};

async function indexDocument(site: Site, query: URLSearchParams, earlier?: Earlier): Promise<Document> {
  const { db, now } = site;
  const given = Object.fromEntries(query);
  const { q, ...filters } = readQuery(indexQuery, query);
  const changedSince = timeParameter(query, "changed_since", "start");
  const head = { ...listHead(site), ...(await mirrorHead(site)) };
  if (query.size === 0)
    return listOfLines({ ...head, next: null }, "endpoints", endpointLines(site, WHOLE_INDEX, earlier));

  const selection = { ...filters, ...(await readSearchBox(site, q)), changedSince };
  const found = await lowestIds(db, selection, now, PAGE_SIZE + 1);
  const ids = found.slice(0, PAGE_SIZE);
  const onwards = new URLSearchParams({ ...given, after: ids.at(-1) ?? "" });
  const links = {
    left: changedSince && (filters.after ? [] : await leftSince(db, changedSince)),
    next: found.length > ids.length ? `index.json?${onwards}` : null,
  };
  return jsonList({ ...head, ...links }, "endpoints", await titledRows(db, ids), (row) => indexRow(row, now));
}

export const indexFeed = tidying(
  (query) => new URLSearchParams(queryOf(query)),
  single(WHOLE_INDEX.path, indexDocument, {
    summary: "Every listed endpoint, with its state and grade",
    answer: SHAPES.index,
    query: PARAMETERS,
  }),
);
