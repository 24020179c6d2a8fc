import { once } from "node:events";
import { readFileSync } from "node:fs";
import { get as httpGet } from "node:http";
import { join } from "node:path";
import { pause } from "@mcp-trust/core";
import { hashTools } from "@mcp-trust/drift";
import { insertEvents } from "@mcp-trust/store";
import { emptyIndex } from "@mcp-trust/testkit/empty-index";
import { Hono } from "hono";
import { cors } from "hono/cors";
import { pino } from "pino";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { listFacts } from "../../../packages/judge/src/events/event.ts";
import { POLITE } from "../../../packages/store/test/rig.ts";
import { sharedBody } from "../src/http/answers.ts";
import { createApp, exportSite, listen } from "../src/index.ts";

const SETTINGS = { ...POLITE, publicUrl: "https://index.test", contact: null };
const change = {
  tool: null,
  type: "text_changed",
  severity: "wording",
  pointer: "",
  before: null,
  after: null,
  words: null,
};
const bytesOf = (value) => Buffer.byteLength(JSON.stringify(value));
const namesOf = (count, stem) => Array.from({ length: count }, (_, n) => `${stem}_${10_000 + n}`);

describe("an index with large events", () => {
  let [index, app, builds] = [null, null, 0];
  const get = (path) => app.request(`http://index.test/trust/${path}`);
  const text = async (path) => (await get(path)).text();
  const json = async (path) => (await get(path)).json();
  const [before, after] = ["old", "new"].map((age) => namesOf(2100, `get_the_${age}_record`));

  /** Its lists and texts are stored uncut, as every release has stored them. */
  async function stored(host, { names = [], url = `https://${host}/`, ...draft }) {
    const event = { kind: "tools", severity: "wording", sentence: "A", facts: {}, changes: [], ...draft };
    await index.db.write((tx) => insertEvents(tx, { owner: host, host, url, names }, [event]));
    return (await json(`api/changes.json?host=${host}`)).events[0];
  }

  beforeAll(async () => {
    index = await emptyIndex();
    const operation = async () => {
      builds++;
      return SETTINGS;
    };
    app = createApp({ db: index.db, operation, log: pino({ level: "silent" }), preflightService: {} });
    const [old, now] = [before, after].map((names) => hashTools(names.map((name) => ({ name }))));
    const changes = after.slice(0, 250).map((name) => ({ ...change, tool: name, sentence: name }));
    await stored("a.test", { facts: listFacts(old, now, [...before, ...after]), changes });
  });
  afterAll(() => index.close());

  test("a feed cuts long lists and counts the rest, which the event's own file holds", async () => {
    const [event] = (await json("api/drift.json?host=a.test")).events;
    expect(bytesOf(event)).toBeLessThanOrEqual(32_000);
    expect(event.added).toEqual(after.slice(0, -event.omitted.added));
    expect(event.removed).toEqual(before.slice(0, -event.omitted.removed));
    expect(Math.min(event.added.length, event.removed.length)).toBeGreaterThan(400);
    const whole = await json(`api/events/${event.id}.json`);
    expect([whole.added, whole.removed, whole.omitted]).toEqual([after, before, undefined]);
  });

  test("its pages are small and lead through the whole diff, served or exported", async () => {
    const folder = join(index.folder, "site");
    await exportSite(index.db, SETTINGS, folder);
    let [cards, last] = [0, ""];
    for (let path = "events/1.html"; path; ) {
      last = path;
      const page = readFileSync(join(folder, path), "utf8");
      expect(page.length).toBeLessThan(150_000);
      cards += page.split("<li><p>").length - 1;
      path = /rel="next" href="[./]*([^"]+)"/.exec(page)?.[1];
    }
    expect([cards, last]).toEqual([250, "events/1/3.html"]);
    expect(await text(last)).toContain("Page 3 of 3");
    expect((await get("events/1/4.html")).status).toBe(404);
    expect(JSON.parse(readFileSync(join(folder, "api/events/1.json"), "utf8")).added).toEqual(after);
  });

  test("a list under 16 KB stays whole beside longer ones", async () => {
    const [short, long] = [namesOf(1600, "a"), namesOf(9000, "b")];
    const facts = { added: long, removed: short, changed: long, metadataChanged: long };
    const event = await stored("short.test", { facts });
    expect(event.removed).toEqual(short);
    expect(Object.keys(event.omitted)).toEqual(["added", "changed", "metadataChanged"]);
  });

  const marks = "<".repeat(3900);
  test.each([
    ["escapes", { facts: { added: namesOf(2000, "\0😀".repeat(60)) } }],
    ["listings", { names: namesOf(5000, "com.example/x"), facts: { added: namesOf(5000, "a") } }],
    ["issuers", { sentence: marks.repeat(20), facts: { from: [marks.repeat(20)], to: namesOf(9000, "a") } }],
    ["urls", { url: `https://x.test/${"&".repeat(50_000)}`, facts: { oldUrl: marks.repeat(20) } }],
    ["markup", { changes: [{ ...change, sentence: marks }] }],
  ])("an event with many or long %s takes at most 32 KB, as JSON or Atom", async (label, draft) => {
    expect(bytesOf(await stored(`${label}.test`, draft))).toBeLessThanOrEqual(32_000);
    const [entry] = /<entry>.*<\/entry>/s.exec(await text(`changes.atom?host=${label}.test`));
    expect(Buffer.byteLength(entry)).toBeLessThanOrEqual(32_000);
  });

  test("a parameter that a route ignores forces no new build", async () => {
    const draft = { kind: "tools", severity: "wording", sentence: "A", changes: [] };
    const drafts = Array(25).fill({ ...draft, facts: { added: namesOf(120, "a".repeat(190)) } });
    await index.db.write((tx) =>
      insertEvents(tx, { owner: "b", host: "b.test", url: null, names: [] }, drafts),
    );
    for (const [path, query] of [
      ["api/drift.json", "x=1&constructor=1"],
      ["api/drift/1.json", "after=7"],
    ]) {
      const body = await text(path);
      builds = 0;
      expect([(await text(`${path}?${query}`)) === body, builds]).toEqual([true, 0]);
    }
    builds = 0;
    await Promise.all(["", "?x=1", "?x=2"].map((query) => text(`events/1.html${query}`)));
    expect(builds).toBe(1);
  });
});

describe("a large answer", () => {
  const bytes = Buffer.alloc(32_000_000);

  test("is sent as views of one buffer", async () => {
    let length = 0;
    for await (const piece of new Response(sharedBody(bytes)).body) {
      expect(piece.buffer === bytes.buffer).toBe(true);
      length += piece.length;
    }
    expect(length).toBe(bytes.length);
  });

  test("is cut off for a reader that stalls, but not because it was slow to build", async () => {
    const web = await listen("127.0.0.1", 0, "--port", 200);
    onTestFinished(web.close);
    const slowly = async (c) => {
      await pause(400);
      return c.body(sharedBody(bytes));
    };
    web.serve(new Hono().use(cors()).get("/", slowly));
    const [response] = await once(httpGet(web.url), "response");
    await pause(1000);
    await expect(response.toArray()).rejects.toThrow("aborted");
  });
});
