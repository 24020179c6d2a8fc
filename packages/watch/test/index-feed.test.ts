import { parseNetwork } from "@mcp-trust/egress";
import { send, sendJson } from "@mcp-trust/testkit/server";
import { serveInTest } from "@mcp-trust/testkit/test-server";
import { expect, test } from "vitest";
import { followIndex } from "../src/index.ts";
import { emptyState } from "../src/state.ts";

const egress = { onlyNet: [parseNetwork("127.0.0.1/32")], userAgent: "test" };
const ours = { id: "ours", name: "ours", url: "https://a.example/mcp", pin: { toolsHash: "pinned" } };
const at = (minute) => new Date(Date.UTC(2026, 0, 1, 0, minute)).toISOString();
const event = (id, more = {}) => {
  const usual = { kind: "tools", severity: "review", endpointId: "ours", changes: null };
  return { id, at: at(id), sentence: String(id), ...usual, ...more };
};

/** Static files, read from a place after event 10. Gives the notices of two looks. */
async function follow(files) {
  const head = { generatedAt: new Date().toISOString(), epoch: "first", older: null };
  const server = await serveInTest((call) => {
    const file = files[call.url.pathname.replace("/api/", "")];
    return file ? sendJson(call, 200, { ...head, ...file }) : send(call, 404);
  });
  const index = new URL(server.url("/"));
  const state = {
    ...emptyState(),
    feed: { url: index.href, epoch: "first", id: 10, at: at(10), known: ["ours"] },
  };
  const look = () =>
    followIndex(state, [ours], { index, egress, timeoutMs: 5000, floor: "wording", warn() {} });
  return [await look(), await look()].map((notices) =>
    notices.map(({ type, data }) => `${type} ${data.sentence}`).join(),
  );
}

test.each([
  [
    "older pages are read back to our place, and may overlap",
    {
      "changes.json": { events: [event(13), event(12)], older: "changes/2.json" },
      "changes/2.json": { events: [event(12), event(11), event(10)], older: "1.json" },
    },
    ["changed 11,changed 12,changed 13", ""],
  ],
  [
    "next pages are read to the end",
    { "changes.json": { events: [event(11)], next: "more.json" }, "more.json": { events: [event(12)] } },
    ["changed 11,changed 12", ""],
  ],
  [
    "after a restore the time tells what is new",
    { "changes.json": { epoch: "second", events: [event(9, { at: at(20) }), event(8)] } },
    ["changed 9", ""],
  ],
  [
    "only what concerns the team is told",
    {
      "changes.json": {
        events: [
          event(18, { newHash: "pinned", newMetadataHash: "other" }),
          event(17, { kind: "availability", severity: "additive" }),
          event(16, { kind: "availability", severity: "breaking" }),
          event(15, { kind: "url", endpointId: "new", oldEndpointId: "ours" }),
          event(14, { newHash: "pinned" }),
          event(13, { kind: "grade", severity: "wording" }),
          event(12, { severity: "cosmetic" }),
          event(11, { endpointId: "theirs" }),
        ],
      },
    },
    ["changed 15,down 16,recovered 17,changed 18", ""],
  ],
  ["no feed", {}, ["", expect.stringMatching(/^down .*has no feed/)]],
  [
    "a missing page",
    { "changes.json": { events: [event(11)], older: "changes/1.json" } },
    ["", expect.stringMatching(/^down .*is missing/)],
  ],
  [
    "an export that is no longer renewed",
    { "changes.json": { generatedAt: "2020-01-01T00:00:00.000Z", events: [] } },
    ["", expect.stringMatching(/^down .*last written on 2020-01-01/)],
  ],
])("%s", async (_, files, expected) => {
  expect(await follow(files)).toEqual(expected);
});
