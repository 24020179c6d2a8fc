import { readFileSync } from "node:fs";
import { join } from "node:path";
import {
  cardEntry,
  hostedCard,
  hostedCatalog,
  routes,
  serverCard,
  WELL_KNOWN,
} from "@mcp-trust/testkit/cards";
import { plainMcp } from "@mcp-trust/testkit/mcp";
import { send } from "@mcp-trust/testkit/server";
import { expect, test } from "vitest";
import { TOKEN } from "./checker.ts";
import { AGAIN, hostOf, startWorld } from "./world.ts";

const down = (call) => send(call, 503);

/** Serves MCP at any path that the table leaves alone. */
const site = (table) => (call) => (call.verb === "POST" ? plainMcp()(call) : routes(table)(call));

test("a card's appearance, change and removal join the timeline, and an outage does not", async () => {
  const world = await startWorld(6);
  const cardOf = (n, more) => serverCard(world.urlOf(n), more);
  const rounds = [
    [hostedCard(cardOf(0)), hostedCard(cardOf(0))],
    [undefined, hostedCard(cardOf(1, { _meta: { token: TOKEN } }), { ETag: null })],
    [hostedCard(cardOf(2)), hostedCard(serverCard("https://elsewhere.example/mcp"))],
    [hostedCard(cardOf(3)), undefined],
    [hostedCard(cardOf(4)), down],
    [down, hostedCard(cardOf(5))],
  ];
  let round = 0;
  for (const [n, handlers] of rounds.entries()) {
    world.special[hostOf(n)] = site(() => ({ [`/mcp/${n}/server-card`]: handlers[round] }));
  }
  const product = world.product(AGAIN);
  await product.must(["crawl"]);
  round = 1;
  world.sites.log.length = 0;
  await product.must(["crawl"]);
  const quiet = world.sites.log.filter(({ url, verb }) => url.hostname === hostOf(0) && verb !== "POST");
  expect(quiet.map(({ url }) => url.pathname).filter((path) => !path.includes("agent"))).toEqual([
    "/mcp/0/server-card",
  ]);

  const feed = await product.exported();
  const events = feed("changes").events.map(({ host, kind, type, severity }) => [host, kind, type, severity]);
  expect(events.sort()).toEqual([
    [hostOf(1), "server_card", "appeared", "additive"],
    [hostOf(2), "server_card", "changed", "review"],
    [hostOf(3), "server_card", "removed", "breaking"],
  ]);
  expect(feed("drift").events).toEqual([]);
  const rows = feed("index").endpoints.sort((a, b) => a.host.localeCompare(b.host));
  expect(rows.map((row) => row.serverCard)).toEqual(["valid", "invalid", "valid", "none", "valid", "valid"]);
  expect(new Set(rows.map(({ score }) => score)).size).toBe(1);

  const { serverCards, serverCardRules } = feed("census");
  expect([serverCards.denominator, serverCards.counts.map(({ count }) => count)]).toEqual([6, [4, 1, 1]]);
  expect(serverCardRules).toContainEqual({ id: "hosting.etag", judged: 5, failed: 1 });
  expect(serverCardRules).toContainEqual({ id: "transport.origin-403", judged: 0, failed: 0 });
  const page = (path) => readFileSync(join(product.folder, "site", path), "utf8");
  expect(page("census/index.html")).toMatch(/hosting\.etag.*1 of 5.*20%/);
  expect(page(`endpoints/${rows[1].id}.html`)).toContain("1 card, 1 MUST failure, 1 SHOULD deviation");
  expect(page(`api/endpoints/${rows[1].id}.json`)).toContain("/_meta/token holds");
  expect(page(`api/endpoints/${rows[1].id}.json`) + page("api/changes.json")).not.toContain(TOKEN);
});

test("on a gateway the catalog is read once, each tenant gets its own card, and the audit stays in budget", async () => {
  const world = await startWorld(4, { hosts: 1 });
  const strangers = Array.from({ length: 200 }, (_, n) => cardEntry(`/other/${n}`, `other-${n}`));
  const entries = [
    cardEntry(serverCard(world.urlOf(0), { name: "a/inline" }), "inline"),
    ...strangers,
    cardEntry("/mcp/1.json", "hosted"),
  ];
  world.special[hostOf(0)] = site(() => ({
    [WELL_KNOWN]: hostedCatalog(entries),
    "/mcp/1.json": hostedCard(serverCard(world.urlOf(1), { name: "a/hosted" })),
  }));
  const product = world.product();
  await product.must(["crawl"]);
  const { log } = world.sites;
  const asked = (path) => log.filter(({ url }) => url.pathname === path).length;
  expect([asked("/"), asked(WELL_KNOWN), asked("/other/0")]).toEqual([1, 1, 1]);
  expect(log.filter(({ verb }) => verb !== "POST").length).toBeLessThan(25);
  expect(log.filter(({ verb, headers }) => verb === "POST" && headers.origin)).toEqual([]);

  const feed = await product.exported();
  const rows = feed("index").endpoints.sort((a, b) => a.url.localeCompare(b.url));
  const names = rows.map(({ id }) => feed(`endpoints/${id}`).serverCardAudit.cards.map(({ name }) => name));
  expect(names).toEqual([["a/inline"], ["a/hosted"], [], []]);
  expect(rows.map((row) => row.serverCard)).toEqual(["valid", "valid", null, null]);
});
