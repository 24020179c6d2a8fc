import { CARD_RULES, CARD_TYPE } from "@mcp-trust/card";
import {
  cardEntry,
  hostedCard,
  hostedCatalog,
  routes,
  serverCard,
  WELL_KNOWN,
} from "@mcp-trust/testkit/cards";
import { plainMcp, resultFor } from "@mcp-trust/testkit/mcp";
import { send, sendJson } from "@mcp-trust/testkit/server";
import { expect, test } from "vitest";
import { checkCards } from "../src/index.ts";
import { certificate, egress, PAGE, start } from "./helpers.ts";

const INFO = { name: "localhost.test/tides", version: "1.0.0", title: "Tides", description: "Tide tables." };
const MANIFEST = { contributor: "did:web:test.localhost" };

/** A deployment with nothing wrong but for `fault`. */
async function deployment(fault = {}) {
  const site = routes((origin) => {
    const remote = {
      type: "streamable-http",
      url: `${origin}/mcp`,
      supportedProtocolVersions: ["2025-11-25"],
      extensionsInfo: { "com.example/events": { ratio: 0.5, none: null } },
      ...fault.remote,
    };
    const card = serverCard(remote.url, { title: "Tides", remotes: [remote], ...fault.card });
    const entry = { ...cardEntry(`${origin}/mcp/server-card`), trustManifests: [MANIFEST], ...fault.entry };
    const catalog = {
      host: { displayName: "Harbour" },
      extensions: { "com.example.x": 1 },
      ...fault.catalog,
    };
    const greeting = {
      protocolVersion: "2025-11-25",
      capabilities: {},
      serverInfo: { ...INFO, ...fault.info },
    };
    return {
      "/mcp": (call) => {
        const isForeign = (call.headers.origin && !fault.anyOrigin) || (!call.url.port && !fault.anyHost);
        if (isForeign) return send(call, 403);
        return call.method === "initialize"
          ? sendJson(call, 200, resultFor(call, greeting))
          : plainMcp()(call);
      },
      "/mcp/server-card": hostedCard(card, fault.headers),
      [WELL_KNOWN]: hostedCatalog(fault.entries?.(entry) ?? [entry], catalog),
      ...fault.routes?.(card),
    };
  });
  const server = await start(site, fault.serve ?? { certificate });
  return checkCards(
    { mcpUrl: server.url("/mcp", fault.host) },
    {
      egress: { ...egress, resolve: async () => ["127.0.0.1"] },
      transport: true,
      registryName: fault.registryName ?? INFO.name,
      lookUp: async () => () => ({ server: "listed" in fault ? fault.listed : INFO }),
    },
  );
}

test("one correct deployment passes all 56 rules", async () => {
  const report = await deployment();
  expect(report.results.filter(({ status }) => status !== "pass")).toEqual([]);
  expect(report.results.map(({ id }) => id)).toEqual(CARD_RULES.map(({ id }) => id));
  expect(report).toMatchObject({ passed: 56, summary: "1 card, 0 MUST failures, 0 SHOULD deviations" });
});

const cardRoute = (handler) => ({
  routes: (card) => ({ "/mcp/server-card": (call) => handler(call, card) }),
});
const but = (applies, status) =>
  cardRoute((call, card) => (applies(call) ? send(call, status) : hostedCard(card)(call)));
const without = (name) => ({ headers: { [`Access-Control-${name}`]: null } });
const OLD_TLS = { ...certificate, minVersion: "TLSv1", maxVersion: "TLSv1.1", ciphers: "DEFAULT@SECLEVEL=0" };

// The first id is the rule that the row is about. The others fail with it, and nothing else may.
const FAULTS = [
  [
    "card.found",
    { routes: () => ({ "/mcp/server-card": (call) => send(call, 200, "<p>", PAGE) }), entries: () => [] },
  ],
  ["card.json", cardRoute(hostedCard([]))],
  ["card.schema-url card.schema-valid", { card: { $schema: "https://example.com/v1" } }],
  ["card.schema-valid", { card: { websiteUrl: "tides.example" } }],
  ["card.name card.schema-valid card.registry-name consistency.name", { card: { name: "tides" } }],
  ["card.version consistency.version registry.fields", { card: { version: "" } }],
  [
    "card.version-exact card.version-semver consistency.version registry.fields",
    { card: { version: "^1.0.0" } },
  ],
  ["card.version-semver consistency.version registry.fields", { card: { version: "v1.0.0" } }],
  ["card.description card.schema-valid", { card: { description: undefined } }],
  ["card.remotes card.schema-valid", { remote: { url: "/mcp" } }],
  ["card.extensions-info", { remote: { extensionsInfo: { events: {} } } }],
  ["card.extensions-info card.schema-valid", { remote: { extensionsInfo: { "com.example/events": true } } }],
  ["card.protocol-versions", { remote: { supportedProtocolVersions: ["2025-11-25", "2025-12-01"] } }],
  ["card.no-secrets", { card: { _meta: { password: "hunter22" } } }],
  ["card.no-secrets", { card: { websiteUrl: "http://10.1.2.3/" } }],
  ["card.registry-name", { registryName: "com.example/other" }],
  ["card.legacy-location", { routes: (card) => ({ "/.well-known/mcp.json": hostedCard(card) }) }],
  ["hosting.https identity.domain", { serve: {}, host: "tides.example" }],
  ["hosting.tls-version", { serve: { certificate: OLD_TLS } }],
  ["hosting.content-type catalog.links", { headers: { "Content-Type": "application/json" } }],
  ["hosting.cors-origin hosting.cors-preflight", without("Allow-Origin")],
  ["hosting.cors-origin", but(({ headers }) => headers["if-none-match"], 304)],
  ["hosting.cors-expose", without("Expose-Headers")],
  ["hosting.cors-preflight", but(({ verb }) => verb === "OPTIONS", 405)],
  ["hosting.cors-methods", without("Allow-Methods")],
  ["hosting.cors-headers", { headers: { "Access-Control-Allow-Headers": "Content-Type" } }],
  ["hosting.cache-control", { headers: { "Cache-Control": "public, s-maxage=60" } }],
  ["hosting.etag", { headers: { ETag: null } }],
  ["hosting.etag", { headers: { ETag: '"never matched"' } }],
  ["catalog.found", { routes: () => ({ [WELL_KNOWN]: (call) => sendJson(call, 200, { status: "ok" }) }) }],
  [
    "catalog.json",
    { routes: () => ({ "/": (call) => send(call, 200, "", { link: "</c>; rel=ai-catalog" }) }) },
  ],
  ["catalog.spec-version", { catalog: { specVersion: 0.9 } }],
  ["catalog.entries catalog.card-entry", { catalog: { entries: {} } }],
  ["catalog.spec-version-format catalog.spec-version-released", { catalog: { specVersion: "0.9.0" } }],
  ["catalog.spec-version-released", { catalog: { specVersion: "1.0" } }],
  [
    "catalog.content-type catalog.card-entry",
    { routes: () => ({ [WELL_KNOWN]: (call) => sendJson(call, 200, { specVersion: "0.9", entries: [] }) }) },
  ],
  ["catalog.host", { catalog: { host: {} } }],
  ["catalog.entry-fields catalog.identifiers", { entry: { identifier: undefined } }],
  [
    "catalog.entry-one-of",
    { entries: (entry) => [entry, { identifier: "urn:air:a.example:b", type: "a/b" }] },
  ],
  ["catalog.identifiers", { entry: { identifier: "tides" } }],
  ["catalog.links", { entries: (entry) => [entry, { ...cardEntry("/gone", "gone"), type: "text/csv" }] }],
  ["catalog.card-entry-lean", { entry: { description: "Tide tables." } }],
  [
    "catalog.card-entry-version",
    { entries: (one) => ["1.0.0", "2.0.0"].map((version) => ({ ...one, version })) },
  ],
  ["catalog.entry-unique", { entries: (entry) => [entry, entry] }],
  ["catalog.extensions", { entry: { trustManifests: [{ ...MANIFEST, extensions: { plain: 1 } }] } }],
  ["catalog.trust-manifests", { entry: { trustManifest: {} } }],
  ["catalog.trust-contributor", { entry: { trustManifests: [{ contributor: "Harbour Ltd" }] } }],
  ["catalog.no-secrets", { catalog: { apiKey: "k3y-0f-the-harb0ur" } }],
  ["catalog.card-entry", { entries: () => [] }],
  ["transport.origin-403", { anyOrigin: true }],
  ["transport.rebinding", { anyHost: true }],
  ["consistency.transport", { remote: { type: "sse" } }],
  ["consistency.protocol-version", { remote: { supportedProtocolVersions: ["2025-06-18"] } }],
  ["consistency.name", { info: { name: "com.example/other" } }],
  ["consistency.version", { info: { version: "1.0.1" } }],
  ["consistency.title", { info: { title: "Other" } }],
  ["consistency.description", { info: { description: "Other." } }],
  ["registry.entry", { listed: null }],
  ["registry.fields", { listed: { ...INFO, version: "0.9.0" } }],
  ["identity.domain", { entry: { identifier: "urn:air:stranger.example:tides" } }],
];

test.each(FAULTS)("%#: %s", async (ids, fault) => {
  const { results } = await deployment(fault);
  const unmet = results.filter(({ status, noted }) => status === "fail" || noted);
  expect(unmet.map(({ id }) => id).sort()).toEqual(ids.split(" ").sort());
  for (const { level, status, fix } of unmet) {
    expect([status, typeof fix]).toEqual([level === "info" ? "skip" : "fail", "string"]);
  }
});

test("every rule has a row in which it fails", () => {
  const covered = new Set(FAULTS.map(([ids]) => ids.split(" ")[0]));
  expect(CARD_RULES.map(({ id }) => id).filter((id) => !covered.has(id))).toEqual([]);
});

test.each([
  [
    "a wildcard stands for each list",
    { "Access-Control-Allow-Headers": "*", "Access-Control-Expose-Headers": "*" },
  ],
  ["a media type has parameters", { "Content-Type": `${CARD_TYPE}; charset=utf-8` }],
])("it passes when %s", async (_, headers) => {
  expect((await deployment({ headers })).failed).toBe(0);
});

test("CORS headers that come only with an Origin pass, and a 503 proves nothing", async () => {
  const shy = (call, card) =>
    hostedCard(card, call.headers.origin ? {} : without("Allow-Origin").headers)(call);
  expect((await deployment(cardRoute(shy))).passed).toBe(56);
  expect(await deployment(but(({ verb }) => verb === "OPTIONS", 503))).toMatchObject({
    failed: 0,
    skipped: 3,
  });
});

test("a foreign Origin is a broken MUST on loopback, and a deviation elsewhere", async () => {
  const levelAt = async (host) =>
    (await deployment({ anyOrigin: true, serve: {}, host })).results.find(
      ({ id }) => id === "transport.origin-403",
    );
  expect(await levelAt("127.0.0.1")).toMatchObject({ status: "fail", level: "must" });
  expect(await levelAt("tides.example")).toMatchObject({ status: "fail", level: "should" });
});
