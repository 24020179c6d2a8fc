import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DAY, HOUR, MINUTE } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import { backup, claimHost, dossiers, excludeHost, restore, verifyBackup } from "@mcp-trust/store";
import { emptyIndex } from "@mcp-trust/testkit/empty-index";
import { send } from "@mcp-trust/testkit/server";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { optOutApp } from "../../../apps/web/src/optout/app.ts";
import { EAGER, list, listing, rows, tablesNaming } from "../../store/test/rig.ts";
import { actOnRequest } from "../src/requests/page-actions.ts";
import { emptyTables, newContext, PUBLIC_URL } from "./rig.ts";

const OWN = "http://example.com/mcp";
const ID = endpointIdOf(OWN);

let [index, db, rig] = [];
beforeAll(async () => {
  index = await emptyIndex();
  db = index.db;
});
afterAll(() => index.close());
beforeEach(async () => {
  await emptyTables(db);
  await list(db, listing("com.example/a", [OWN]));
  rig = await newContext(db);
});

const operation = async () => ({ publicUrl: PUBLIC_URL, contact: null });
const request = (path, fields) =>
  optOutApp({ ...rig.context, operation }).request(
    `/trust/optout/${path}`,
    fields && { method: "POST", body: new URLSearchParams(fields) },
  );
const pageOf = async (key) => (await request(key)).text();
async function submit(path, fields) {
  const key = (await request(path, fields)).headers.get("location");
  return { key, token: /mcp-trust-\w+=\w+/.exec(await pageOf(key))[0] };
}
async function prove(path, fields) {
  const { key, token } = await submit(path, fields);
  rig.txt["_mcp-trust.example.com"] = [token];
  expect(await rig.after(5 * MINUTE)).toEqual([]);
  return key;
}
const mailed = async (From = "a@sender.test") => (await rig.take(OWN, { From })).requests[0];

describe("a request's page", () => {
  test("names the URL that stays out when only its host is asked back", async () => {
    await list(db, listing("test.other/b", ["http://example.com/b"]));
    await mailed();
    for (const wait of [47 * HOUR, 30 * DAY]) await rig.after(wait);
    const page = await pageOf(await prove("", { target: "example.com", direction: "in" }));
    expect(page).toMatch(/stay out.*example\.com\/mcp/s);
    expect(page).not.toContain("is listed again");
  });

  test.each([
    [0, "Another request to leave is still open"],
    [47 * HOUR, "suspended by another"],
  ])("tells of a colleague's request after a withdrawal (%i ms)", async (wait, expected) => {
    const [first] = [await mailed(), await mailed("b@sender.test")];
    await rig.after(wait);
    await actOnRequest(rig.context, first.pageKey, first.id, "withdraw");
    expect(await pageOf(first.pageKey)).toContain(expected);
  });

  test("follows a host out, in and out again", async () => {
    const suspended = await mailed();
    await rig.after(47 * HOUR);
    const back = await prove("", { target: OWN, direction: "in" });
    expect(await pageOf(suspended.pageKey)).toContain("chose to have it listed");
    const out = await prove("", { target: OWN, direction: "out" });
    expect(await pageOf(out)).toContain("The host is excluded");
    expect(await pageOf(back)).toContain("out again");
    await prove("", { target: OWN, direction: "in" });
    expect(await pageOf(out)).toContain("the opt-out was lifted");
  });

  test("claims no look at a file that was not fetched, and does not show who has opted out", async () => {
    await db.write((tx) => excludeHost(tx, "gone.test"));
    const keys = [];
    for (const target of ["gone.test", "never.test"]) keys.push((await submit("", { target })).key);
    await rig.after(5 * MINUTE);
    for (const key of keys)
      expect(await pageOf(key)).toContain("DNS gave no TXT record. To have the file checked");
  });

  test.each([
    ["status 404", (call) => send(call, 404)],
    ["gave a web page", (call) => send(call, 200, "<!doctype html><p>Welcome")],
    ["no line of it is this token", (call) => send(call, 200, "mcp-trust-optout=0")],
    [
      "another path",
      (call) => (call.url.pathname === "/" ? send(call, 200) : send(call, 302, "", { location: "/" })),
    ],
  ])("says what a look got: %s", async (expected, site) => {
    const { key } = await submit("", { target: OWN });
    rig.site = site;
    await rig.after(5 * MINUTE);
    expect(await pageOf(key)).toContain(expected);
  });

  test.each([
    ["UTF-16", (token) => Buffer.from(`\ufeff${token}\r\n`, "utf16le")],
    ["UTF-16, big end first", (token) => Buffer.from(`\ufeff${token}\r\n`, "utf16le").swap16()],
    ["UTF-8 with a mark", (token) => Buffer.from(`\ufeff${token}\r\n`)],
    [
      "UTF-16 after UTF-8",
      (token) => Buffer.concat([Buffer.from("old\r\n"), Buffer.from(`${token}\r\n`, "utf16le")]),
    ],
  ])("accepts a file in %s", async (_, bytesOf) => {
    const { key, token } = await submit("", { target: OWN });
    rig.site = (call) => send(call, 200, bytesOf(token));
    await rig.after(5 * MINUTE);
    expect(await pageOf(key)).toContain("The host is excluded");
  });
});

describe("an operator", () => {
  const FORM = `report?id=${ID}`;
  const noteIn = async (where = db) => (await dossiers(where, [ID]))[0]?.note?.text;

  test("gets a note shown only by proof, and can replace and remove it", async () => {
    await submit(FORM, { note: "Forged" });
    const first = await prove(FORM, { note: " We fixed\r\nit. " });
    expect(await noteIn()).toBe("We fixed it.");
    await prove(FORM, { note: "A\0B" });
    expect(await noteIn()).toMatch(/^A.*B$/);
    expect(await pageOf(first)).toContain("has changed since");
    await prove(FORM, { note: "" });
    expect(await noteIn()).toBeUndefined();
  });

  test("keeps its note through a suspension and a backup, and an opt-out erases it", async () => {
    await prove(FORM, { note: "Our-own-words" });
    const { pageKey, id } = await mailed();
    await rig.after(47 * HOUR);
    expect((await request(FORM)).status).toBe(404);
    await actOnRequest(rig.context, pageKey, id, "withdraw");

    const [folder, copy] = [mkdtempSync(join(tmpdir(), "notes-")), await emptyIndex()];
    onTestFinished(() => copy.close().finally(() => rmSync(folder, { recursive: true })));
    await backup(db, join(folder, "backup"));
    await restore(copy.db, await verifyBackup(join(folder, "backup")), []);
    expect(await noteIn(copy.db)).toBe("Our-own-words");

    await db.write((tx) => excludeHost(tx, "example.com"));
    expect(await tablesNaming(db, "Our-own-words")).toEqual([]);
  });

  test.each([
    [FORM, "x".repeat(501), 400],
    ["report?id=%00", "x", 404],
  ])("is refused at %s (%#)", async (path, note, status) => {
    expect([(await request(path, { note })).status, await rig.open()]).toEqual([status, []]);
  });

  test.each([
    [5, false],
    [7, true],
  ])("lifts the back-off, and %i hours after the last probe one is due: %s", async (hours, isDue) => {
    const claim = () => claimHost(db, "example.com", { ...EAGER, intervalMs: 6 * HOUR }, MINUTE);
    await rows(
      db,
      `update endpoints set backed_off = true, attempted_at = now() - interval '${hours} hours'`,
    );
    expect(await claim()).toBeNull();
    await prove(FORM, { direction: "retry" });
    expect((await claim()) !== null).toBe(isDue);
  });
});
