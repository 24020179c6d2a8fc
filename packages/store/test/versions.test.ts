import { hashTools, shortHash } from "@mcp-trust/drift";
import { emptyIndex } from "@mcp-trust/testkit/empty-index";
import { tool } from "@mcp-trust/testkit/mcp";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { answering, live, whole } from "../../judge/test/rounds.ts";
import { migrations } from "../src/db/migration-files.ts";
import { excludeHost, keptList, keptLists, versionsOf } from "../src/index.ts";
import { readmit, suspendHost } from "../src/optout/index.ts";
import { LIST_BYTES_KEPT, VERSIONS_KEPT } from "../src/versions/record.ts";
import { emptyTables, listHosts, round, rows } from "./rig.ts";

const [A, B, C] = ["a", "b\u0000\ud800", "c"].map((name) => [tool("shared"), tool(name)]);
const hashOf = (tools) => shortHash(hashTools(tools).digest);

let [db, index] = [null, null];
beforeAll(async () => {
  index = await emptyIndex();
  db = index.db;
});
beforeEach(async () => {
  await emptyTables(db);
  await listHosts(db, ["a.test", "b.test"]);
});
afterAll(() => index.close());

async function play(observations, host = "a.test") {
  for (const observation of observations) await round(db, host, observation);
}

/** The oldest first. */
async function timeline(host = "a.test") {
  const ids = await rows(db, `select id from endpoints where host = '${host}'`);
  return (await versionsOf(db, [ids[0].id])).reverse();
}

async function keptHashes() {
  const hashes = [];
  const shown = (await rows(db, "select distinct hash from tool_versions order by 1")).map(
    ({ hash }) => hash,
  );
  for await (const lists of keptLists(db, shown)) hashes.push(...lists.map(({ tools }) => hashOf(tools)));
  return hashes;
}

const cutShort = live([], { list: { ...whole(C), complete: false } });

test.each([
  { when: "nothing changes", seen: [live(A), live(A.toReversed())], are: [A] },
  { when: "a list returns", seen: [A, B, A].map((tools) => live(tools)), are: [A, B, A] },
  {
    when: "alternating raises no event",
    seen: [A, B, A, B, A, B].map((t) => live(t)),
    are: [A, B, A, B, A, B],
  },
  { when: "a round reads two lists", seen: [live(A, { confirmingList: whole(B) })], are: [A, B] },
  { when: "no whole list is read", seen: [live(A), answering(503), cutShort, live(A)], are: [A] },
  { when: "it has no tools", seen: [live([])], are: [[]] },
  { when: "it is gated", seen: [answering(401)], are: [] },
])("the timeline when $when", async ({ seen, are }) => {
  await play(seen);
  expect(await timeline()).toMatchObject(
    are.map((tools) => ({ digest: hashTools(tools).digest, toolCount: tools.length, isKept: true })),
  );
  expect(await keptHashes()).toEqual([...new Set(are.map(hashOf))].sort());
});

test("a version was last seen in the last round that read it", async () => {
  await play([live(A), live(A)]);
  const [{ firstSeenAt, lastSeenAt }] = await timeline();
  expect(lastSeenAt > firstSeenAt).toBe(true);
  await play([answering(503), live(B)]);
  expect((await timeline())[0]).toMatchObject({ firstSeenAt, lastSeenAt });
});

test("a list goes with its last owner, and returns when a suspension is lifted", async () => {
  await play([live(A), live(B)]);
  await play([live(A)], "b.test");
  const before = await timeline("b.test");
  await db.write((tx) => excludeHost(tx, "a.test"));
  expect(await keptHashes()).toEqual([hashOf(A)]);
  await db.write((tx) => suspendHost(tx, "b.test"));
  expect(await keptList(db, hashOf(A))).toBeUndefined();
  expect(await rows(db, "select from tool_versions")).toEqual([]);
  await db.write((tx) => readmit(tx, "b.test", []));
  expect(await timeline("b.test")).toEqual(before);
});

test("past its limits a timeline loses its oldest lists, and then its oldest rows", async () => {
  await play([live(A), live(B)]);
  await rows(db, `update tool_versions set bytes = ${LIST_BYTES_KEPT * 0.6}`);
  await play([live(C)]);
  expect((await timeline()).map(({ isKept }) => isKept)).toEqual([false, true, true]);
  expect(await keptList(db, hashOf(A))).toBeUndefined();

  await rows(db, `update tool_versions set number = ${VERSIONS_KEPT} where number = 3`);
  await play([live(A)]);
  expect((await timeline()).map(({ hash }) => hash)).toEqual([B, C, A].map(hashOf));
  expect(hashOf((await keptList(db, hashOf(A))).tools)).toBe(hashOf(A));
});

test("a list that has lost a tool is not given out as if it were whole", async () => {
  await play([live(A), live(C)]);
  await rows(db, `delete from texts where key = '${hashTools([tool("a")]).tools[0].digest}'`);
  expect(await keptHashes()).toEqual([hashOf(C)]);
});

test("the upgrade rebuilds timelines from events and stored lists", async () => {
  await play([live(A), live(A), live(B), cutShort, live(C), live(B), live(B)]);
  await play([live(A), live(A)], "b.test");
  await rows(db, `delete from text_uses where key = 'list:${hashTools(C).digest}'`);
  const [recorded, unchanged] = [await timeline(), await timeline("b.test")];
  await rows(db, "delete from tool_versions");
  const statements = migrations().flat();
  await rows(
    db,
    statements.find((statement) => statement.includes("INSERT INTO tool_versions")),
  );

  const rebuilt = await timeline();
  const lasting = ({ firstSeenAt: _, lastSeenAt: __, ...version }) => version;
  const dropped = { digest: null, toolCount: null, bytes: null, isKept: false };
  expect(rebuilt.map(lasting)).toEqual(
    recorded.map((version) => ({ ...lasting(version), ...(version.hash === hashOf(C) && dropped) })),
  );
  for (const [at, { firstSeenAt }] of rebuilt.entries()) {
    expect(
      firstSeenAt >= recorded[at].firstSeenAt && firstSeenAt <= (recorded[at + 1]?.firstSeenAt ?? new Date()),
    ).toBe(true);
  }
  expect(await timeline("b.test")).toMatchObject([
    { ...lasting(unchanged[0]), lastSeenAt: unchanged[0].lastSeenAt },
  ]);
});
