import { mkdirSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { excludeHost } from "@mcp-trust/store";
import { emptyIndex } from "@mcp-trust/testkit/empty-index";
import { sql } from "drizzle-orm";
import { pino } from "pino";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { POLITE } from "../../../packages/store/test/rig.ts";
import { build, MOST_IN_MEMORY } from "../src/http/answers.ts";
import { createApp } from "../src/index.ts";

const ROWS = 36;
let index: Awaited<ReturnType<typeof emptyIndex>>;

beforeAll(async () => {
  index = await emptyIndex();
  // A long version on each reaches the size of a large index with few rows.
  await index.db.write(async ({ orm }) => {
    await orm.execute(
      sql`insert into hosts (name) select 'h' || n || '.test' from generate_series(1, ${ROWS}::int) n`,
    );
    await orm.execute(sql`
      insert into endpoints (id, url, host, protocol_version)
      select left(md5(name), 20), 'https://' || name || '/', name, repeat('x', 1000000) from hosts`);
  });
});
afterEach(() => void vi.unstubAllEnvs());
afterAll(() => index.close());

function server(scratch: string, whileBuilding = async (_build: number): Promise<void> => {}) {
  vi.stubEnv("TMPDIR", scratch);
  vi.stubEnv("TEMP", scratch);
  const seen = { builds: 0, logged: "" };
  const operation = async () => {
    await whileBuilding(++seen.builds);
    return { ...POLITE, publicUrl: null, contact: null };
  };
  const log = pino({}, { write: (line: string) => (seen.logged += line) });
  const app = createApp({ db: index.db, operation, log, preflightService: {} });
  const get = async (query = "", init?: RequestInit): Promise<Response> =>
    app.request(`http://index.test/trust/api/index.json${query}`, init);
  return { seen, get };
}

test("a list too long for memory is built once for all, whole, and leaves no file", async () => {
  const scratch = join(index.folder, "scratch");
  mkdirSync(scratch);
  const { seen, get } = server(scratch);
  const [plain, zipped] = await Promise.all([
    get(),
    get("?q=&grade=,", { headers: { "accept-encoding": "gzip" } }),
  ]);
  const [text, bytes] = [await plain.text(), Buffer.from(await zipped.arrayBuffer())];
  expect(text.length).toBeGreaterThan(MOST_IN_MEMORY);
  expect(JSON.parse(text).endpoints).toHaveLength(ROWS);
  expect(gunzipSync(bytes).toString() === text).toBe(true);
  const head = await get("", { method: "HEAD" });
  const lengths = [plain, head, zipped].map(({ headers }) => Number(headers.get("content-length")));
  expect(lengths).toEqual([text.length, text.length, bytes.length]);
  expect((await get("", { headers: { "if-none-match": plain.headers.get("etag") ?? "" } })).status).toBe(304);
  expect([seen.builds, readdirSync(scratch)]).toEqual([1, []]);
});

test("an opt-out ends a download, and one during a build is obeyed by that answer", async () => {
  const { seen, get } = server(index.folder, async (build) => {
    if (build === 2) await index.db.write((tx) => excludeHost(tx, "h2.test"));
  });
  const begun = await get();
  await index.db.write((tx) => excludeHost(tx, "h1.test"));
  await expect(begun.text()).rejects.toThrow("an opt-out ended a download");
  expect(/h[12]\.test/.test(await (await get()).text())).toBe(false);
  expect(seen.builds).toBe(3);
});

test("with nowhere to write, the answer and the log say so, and asking again costs no build", async () => {
  const { seen, get } = server(join(index.folder, "missing"));
  for (const response of [await get(), await get()])
    expect([response.status, (await response.json()).error]).toEqual([
      503,
      expect.stringContaining("temporary file"),
    ]);
  expect(seen).toEqual({ builds: 1, logged: expect.stringContaining("Set TMPDIR") });
});

test("a read that fails after the file was begun gives its own error, not a cut answer", async () => {
  async function* body(): AsyncGenerator<Buffer> {
    yield Buffer.alloc(MOST_IN_MEMORY + 1);
    throw new Error("the database has gone");
  }
  await expect(build({ type: "text/plain", body: body() }, new Date())).rejects.toThrow(
    "the database has gone",
  );
});
