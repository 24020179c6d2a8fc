import { cardEntry, serverCard } from "@mcp-trust/testkit/cards";
import { hasRecordings, readRecording } from "@mcp-trust/testkit/recorded";
import { expect, test } from "vitest";
import { checkDiscovery } from "../src/browser.ts";
import { discoverInFile, judgeDiscovery } from "../src/index.ts";

async function judge(value, name = "file.json") {
  const unasked = () => ({ skipped: "not asked" });
  const report = judgeDiscovery(await discoverInFile(name, { value }), {
    liveOf: unasked,
    registryOf: unasked,
  });
  return { ...report, failing: report.results.filter(({ status }) => status === "fail").map(({ id }) => id) };
}

const card = (more) => serverCard("https://a.example/mcp", more);
const withHeader = (header) => ({
  remotes: [{ type: "sse", url: "https://a.example/sse", headers: [header] }],
});
// Joined here, so that no scanner takes this file for a leak.
const RANDOM = "q7Lm2Zx9Rt4Vb8Nc1Hs6Kd3Fg5Jp0Wy7Ae2U";

test.each([
  ["a token in prose", { description: `Use ghp_${RANDOM} here` }, RANDOM],
  ["a token as a key", { _meta: { [`sk-${RANDOM}`]: 1 } }, RANDOM],
  ["a token as the name", { name: `sk-${RANDOM}` }, RANDOM],
  ["a JWT", { _meta: { a: `eyJ${RANDOM}.eyJ${RANDOM}.${RANDOM}` } }, RANDOM],
  ["a Bearer token", withHeader({ name: "X-A", value: `Bearer ${RANDOM}` }), RANDOM],
  ["a header's value", withHeader({ name: "X-Api-Key", value: "plainoldwords" }), "plainoldwords"],
  ["a preset secret", withHeader({ name: "X-A", isSecret: true, default: "two words" }), "two words"],
  ["a password that stands again", { version: "hunter22", _meta: { dbPassword: "hunter22" } }, "hunter22"],
  ["a login in a URL", { websiteUrl: "https://me:hunter22@a.example/" }, "hunter22"],
  ["a query", { remotes: [{ type: "sse", url: `https://a.example/?api_key=${RANDOM}` }] }, RANDOM],
  ["a private JWK", { _meta: { keys: [{ kty: "OKP", x: "public", d: RANDOM }] } }, RANDOM],
])("%s fails, and is never echoed", async (_, more, secret) => {
  for (const document of [card(more), { specVersion: "0.9", entries: [cardEntry(card(more))] }]) {
    const report = await judge(document);
    expect(report.failing).toContain("card.no-secrets");
    expect(report.failing).not.toContain("card.remotes");
    expect(JSON.stringify(report)).not.toContain(secret);
  }
});

test.each([
  withHeader({ name: "Authorization", isSecret: true, value: "Bearer {token}" }),
  withHeader({ name: "Authorization", isSecret: true, default: "YOUR_API_KEY", placeholder: `sk-${RANDOM}` }),
  withHeader({
    name: "X-Api-Key",
    value: "<key>",
    description: "Send Bearer authentication, as in sk-xxxxxxxxxxxxxxxxxxxxxxx1",
  }),
  {
    _meta: { apiKey: "required", token: "USDC", tokenUrl: "https://a.example/t", password: "Ask your admin" },
  },
  { _meta: { authorization: "oauth2", api_key: "X-API-Key", token: `0x${"a1".repeat(20)}` } },
  { description: "Reads your router at 192.168.1.1, for a risk-assessment-for-networks-2026" },
  { websiteUrl: "http://localhost:3000/?token=", _meta: { version: "10.0.0.1", ranges: ["203.0.113.0/24"] } },
])("%#: placeholders, prose and loopback pass", async (more) => {
  expect((await judge(card(more))).failing).toEqual([]);
});

test.each([
  "http://192.168.0.9",
  "http://[fd00::1]/",
  "http://db.internal/",
  "http://backend:8080",
  "http://0xa000001/",
])("%s is a private address", async (url) =>
  expect((await judge(card({ _meta: { url } }))).failing).toEqual(["card.no-secrets"]),
);

test.each([
  ...["~1.2.3", ">=1.2.3", "1.x", "1.*", "*", "1 - 2", "1 || 2"].map((version) => [version, 2]),
  ...["1.0", "01.0.0", "1.0.0-01", "1.0.0+", "2026-01-05", "x86"].map((version) => [version, 1]),
  ...["0.0.0", "1.0.0-x.1", "1.0.0-rc-1+build.007"].map((version) => [version, 0]),
])("the version %s breaks %i rules", async (version, count) => {
  expect((await judge(card({ version }))).failing).toHaveLength(count);
});

test("an injected fetch is never aimed at a private address, and need not honour its signal", async () => {
  const asked = [];
  const entries = ["http://10.0.0.7/c", "http://127.0.0.1/c", "https://slow.example/c"].map((url) =>
    cardEntry(url),
  );
  const fetch = async (url) => {
    asked.push(new URL(url).hostname);
    if (url.includes("slow")) return new Promise(() => {});
    return url.endsWith("ai-catalog.json") ? Response.json({ entries }) : new Response(null, { status: 404 });
  };
  const { results } = await checkDiscovery("a.example", { fetch, timeoutMs: 200 });
  expect(new Set(asked)).toEqual(new Set(["a.example", "slow.example"]));
  expect(results.find(({ id }) => id === "catalog.links").detail).toBe("/entries/2: no answer in time");
});

test.skipIf(!hasRecordings)("the recorded documents get these verdicts", async () => {
  const verdicts = [];
  for (const { source, kind, document } of readRecording("server-cards")) {
    const { failing, cards } = await judge(document, source);
    const faults = failing.map((id) => id.split(".")[1]).join(" ");
    verdicts.push(`${kind}, ${cards.length}: ${faults || "passes"}`);
  }
  expect(verdicts).toMatchInlineSnapshot(`
    [
      "ai-catalog, 0: spec-version-released trust-manifests",
      "legacy-server-card, 1: schema-url schema-valid name description",
      "legacy-server-card, 1: schema-url schema-valid name description",
      "legacy-server-card, 1: schema-url schema-valid name description",
      "legacy-server-card, 1: schema-url schema-valid name description",
      "legacy-server-card, 1: schema-url schema-valid name version description",
      "ai-catalog, 0: found spec-version entries",
      "legacy-server-card, 1: schema-url schema-valid name description",
      "legacy-server-card, 1: schema-url schema-valid name description",
      "legacy-server-card, 1: schema-url schema-valid name",
      "legacy-server-card, 1: schema-url schema-valid name description",
      "legacy-server-card, 1: schema-url schema-valid name",
      "legacy-mcp-json, 1: schema-url schema-valid name version description",
      "legacy-mcp-json, 1: schema-url schema-valid name description",
      "legacy-server-card, 1: schema-url schema-valid name version description",
      "legacy-server-card, 1: schema-url schema-valid name version description",
      "legacy-server-card, 1: schema-url schema-valid name version description",
      "spec-example-server-card, 1: passes",
      "spec-example-server-card, 1: passes",
      "spec-example-ai-catalog, 0: spec-version-released",
      "spec-example-ai-catalog, 0: spec-version-released trust-manifests",
      "spec-example-ai-catalog, 1: schema-url schema-valid name version description spec-version-released trust-manifests card-entry-lean",
      "spec-example-ai-catalog, 0: spec-version-released trust-manifests",
    ]
  `);
});
