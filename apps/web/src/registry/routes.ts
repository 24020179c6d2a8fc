import { storable } from "@mcp-trust/core";
import { findListings } from "@mcp-trust/store/site";
import { z } from "zod";
import {
  BadParameter,
  choice,
  json,
  type Route,
  readQuery,
  type Site,
  someText,
  wholeNumber,
} from "../site.ts";
import { entryOf, entryShape, versionOf } from "./entry.ts";

// The three GETs of the registry's API, under /v0.1/. We hold the current version of each name.

const listShape = z.object({
  servers: z.array(entryShape),
  metadata: z.object({ count: z.int(), nextCursor: z.string().optional() }),
});

const DELETED = { include_deleted: "true to include deleted listings" };
const oneQuery = z.object({ include_deleted: choice(["true", "false"]).optional() });
const listQuery = oneQuery.extend({
  limit: wholeNumber(100).default(30),
  cursor: z.base64url("must be a nextCursor").optional(),
  search: someText(300).optional(),
  version: someText(255).optional(),
  updated_since: z.iso.datetime({ offset: true, error: "must be an RFC 3339 time" }).optional(),
});

const list: Route = {
  pattern: /^servers\/?$/,
  async render(site, _captured, query) {
    const asked = readQuery(listQuery, query);
    const { limit, cursor, search, updated_since: since, include_deleted } = asked;
    if (since && include_deleted === "false")
      throw new BadParameter("include_deleted cannot be false with updated_since");
    const version = asked.version === "latest" ? undefined : asked.version;
    const filter = {
      after: cursor && storable(Buffer.from(cursor, "base64url").toString()),
      search,
      version,
      changedSince: since ? new Date(Math.max(0, Date.parse(since))) : undefined,
      includeDeleted: include_deleted === "true" || since !== undefined,
    };
    const found = await findListings(site.db, filter, limit);
    const servers = found
      .filter((listing) => version === undefined || versionOf(listing) === version)
      .flatMap((listing) => entryOf(site, listing) ?? []);
    const last = found[limit - 1];
    const nextCursor = last && Buffer.from(last.name).toString("base64url");
    return json({ servers, metadata: { count: servers.length, nextCursor } });
  },
  api: [
    {
      path: "servers",
      summary: "The registry's list of servers, with our grades under _meta",
      answer: listShape,
      query: {
        limit: "From 1 to 100; 30 if absent",
        cursor: "The nextCursor of the page before",
        search: "Part of the name, in any case",
        version: "latest, or an exact version",
        updated_since: "Listings that we saw change after this RFC 3339 time. A new grade is no such change",
        ...DELETED,
      },
    },
  ],
};

function decoded(parameter: string, text: string): string {
  try {
    return storable(decodeURIComponent(text));
  } catch {
    throw new BadParameter(`${parameter} must be percent-encoded UTF-8`);
  }
}

async function entryNamed(site: Site, encodedName: string, query: URLSearchParams) {
  const includeDeleted = readQuery(oneQuery, query).include_deleted === "true";
  const [listing] = await findListings(
    site.db,
    { names: [decoded("serverName", encodedName)], includeDeleted },
    1,
  );
  return listing && entryOf(site, listing);
}

const versions: Route = {
  pattern: /^servers\/([^/]+)\/versions$/,
  async render(site, [name = ""], query) {
    const entry = await entryNamed(site, name, query);
    return entry ? json({ servers: [entry], metadata: { count: 1 } }) : null;
  },
  api: [
    {
      path: "servers/{serverName}/versions",
      summary: "The versions that we hold of a name: its current one",
      answer: listShape,
      query: DELETED,
    },
  ],
};

const oneVersion: Route = {
  pattern: /^servers\/([^/]+)\/versions\/([^/]+)$/,
  async render(site, [name = "", version = ""], query) {
    const entry = await entryNamed(site, name, query);
    return entry && ["latest", entry.server.version].includes(decoded("version", version))
      ? json(entry)
      : null;
  },
  api: [
    {
      path: "servers/{serverName}/versions/{version}",
      summary: "One version of a name, or latest",
      answer: entryShape,
      query: DELETED,
    },
  ],
};

export const REGISTRY_ROUTES: readonly Route[] = [list, versions, oneVersion];
