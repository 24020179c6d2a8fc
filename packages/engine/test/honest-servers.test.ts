import { Socket } from "node:net";
import { plainMcp } from "@mcp-trust/testkit/mcp";
import { send } from "@mcp-trust/testkit/server";
import { expect, test } from "vitest";
import { egress, except, PAGE, probe, probeUrl, silent } from "./helpers.ts";

const TEXT = { "content-type": "text/plain" };

/** Takes one version, and answers any other request to begin with this 400. */
async function probeTaking(version, text, headers = TEXT) {
  const asked = [];
  const refuse = (call) => send(call, 400, text, headers);
  const initialize = (call) => {
    asked.push(call.rpc.params.protocolVersion);
    (asked.at(-1) === version ? plainMcp() : refuse)(call);
  };
  const seen = await probe(except({ initialize, "server/discover": refuse }));
  return { ...seen, older: asked.slice(1) };
}

test.each([
  ["Unsupported protocol version (supported: 2024-11-05, 2025-03-26)", ["2025-03-26"]],
  ["Unsupported protocol version 2025-11-25", ["2025-06-18"]],
  ['{"detail":"bad protocolVersion"}', ["2025-06-18", "2025-03-26"]],
  ["Bad Request", ["2025-06-18", "2025-03-26", "2024-11-05"]],
])("a server that refuses our version with the 400 %s is live", async (text, older) => {
  const seen = await probeTaking(
    older.at(-1),
    text,
    text[0] === "{" ? { "content-type": "application/json" } : TEXT,
  );
  expect([seen.state, seen.older]).toEqual(["live", older]);
  expect(seen.findings).toContain("version_refused");
});

test.each([
  ["Bad Request", TEXT, "not_mcp", 3],
  ["<h1>Bad Request</h1>", PAGE, "not_mcp", 0],
  ["sessionId is required", TEXT, "not_mcp", 0],
  ["Missing API key", TEXT, "auth_required", 0],
])("a 400 of %s to every version is not blamed on the version", async (text, headers, state, tries) => {
  const seen = await probeTaking(null, text, headers);
  expect([seen.state, seen.older.length]).toEqual([state, tries]);
  expect(seen.findings).not.toContain("version_refused");
});

test("only a server that connected and then said nothing is likened to a sleeping one", async () => {
  const options = { timeoutMs: 900 };
  const neverConnects = { ...egress, openSocket: () => new Socket() };
  const [asleep, unconnected, awake] = await Promise.all([
    probe(silent, { options }),
    probeUrl("https://a.test.localhost/", { options: { ...options, egress: neverConnects } }),
    probe(except({ initialize: silent }), { options }),
  ]);
  expect([asleep.state, asleep.reason]).toEqual([
    "unreachable",
    "initialize failed: it connected and did not answer in time, as a sleeping server does.",
  ]);
  for (const { reason } of [unconnected, awake]) expect(reason).toMatch(/no answer in time/);
});
