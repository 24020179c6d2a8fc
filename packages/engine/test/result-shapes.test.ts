import { judgeRound } from "@mcp-trust/judge";
import { resultFor, tool } from "@mcp-trust/testkit/mcp";
import { sendJson } from "@mcp-trust/testkit/server";
import { expect, test } from "vitest";
import { live } from "../../judge/test/rounds.ts";
import { except, probe } from "./helpers.ts";

const HINTS = { resultType: "complete", ttlMs: 0, cacheScope: "public" };
const capabilities = { tools: {} };
const legacy = (more = {}) => ({
  initialize: {
    protocolVersion: "2025-11-25",
    capabilities,
    serverInfo: { name: "a", version: "1" },
    ...more,
  },
});
const modern = (more = {}) => ({
  "server/discover": { supportedVersions: ["2026-07-28"], capabilities, ...HINTS, ...more },
});

/** The pages are served in turn, and again for the confirming read. */
async function observed(greeting, pages) {
  const [[method, result]] = Object.entries(greeting);
  let asked = 0;
  const nextPage = (at = asked++ % pages.length) => ({
    tools: [tool(`get${at}`)],
    nextCursor: at + 1 < pages.length ? `secret${at}` : undefined,
    ...pages[at],
  });
  const { observation } = await probe(
    except({
      [method]: (call) => sendJson(call, 200, resultFor(call, result)),
      "tools/list": (call) => sendJson(call, 200, resultFor(call, nextPage())),
    }),
  );
  return JSON.parse(JSON.stringify(observation));
}

function messagesOf(observation) {
  const { findings } = judgeRound({ observation }).verdict;
  return findings.filter(({ id }) => /^invalid_\w+_result$/.test(id)).map(({ message }) => message);
}

test.each([
  [null, legacy(), [{}, { nextCursor: null }]],
  [null, modern(), [HINTS, HINTS]],
  [
    "initialize result needs a serverInfo.version string",
    legacy({ serverInfo: { name: "a", version: 1 } }),
    [{}],
  ],
  ["initialize result needs a capabilities object", legacy({ capabilities: [] }), [{}]],
  [
    "initialize result needs an object as capabilities.tools",
    legacy({ capabilities: { tools: true } }),
    [{}],
  ],
  ["initialize result needs instructions that are text, or none", legacy({ instructions: null }), [{}]],
  ["server/discover result needs an integer ttlMs of 0 or more", modern({ ttlMs: "5" }), [HINTS]],
  ["tools/list result needs a nextCursor that is text", legacy(), [{ nextCursor: 1 }, {}]],
  ['tools/list result needs resultType "complete"', modern(), [HINTS, { ...HINTS, resultType: undefined }]],
  [
    "tools/list result needs the same cacheScope on every page",
    modern(),
    [HINTS, { ...HINTS, cacheScope: "private" }],
  ],
])("%#: the judge, not the probe, says: %s", async (message, greeting, pages) => {
  const observation = await observed(greeting, pages);
  expect(messagesOf(observation)).toEqual(message ? [`The ${message}.`] : []);
  expect(JSON.stringify(observation.oddities)).not.toContain("invalid_");
});

test("pages that are alike are recorded once, with no cursor and no long text", async () => {
  const pages = Array(20).fill({ ...HINTS, cacheScope: "x".repeat(10_000) });
  const { shapes } = (await observed(modern(), pages)).list;
  expect(shapes.map(({ types }) => types)).toEqual([{ nextCursor: "string" }, {}]);
  expect(JSON.stringify(shapes).length).toBeLessThan(300);
});

test("an observation from 0.1.0, which has oddities and no shapes, gives the same findings", () => {
  const oddities = [
    { id: "invalid_handshake_result", detail: "The initialize result needs a capabilities object." },
    { id: "invalid_list_result", detail: "The tools/list result needs a nextCursor that is text." },
  ];
  expect(messagesOf(live([], { oddities }))).toEqual(oddities.map(({ detail }) => detail));
  expect(messagesOf(live())).toEqual([]);
});
