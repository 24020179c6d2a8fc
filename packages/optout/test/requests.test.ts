import { DAY, HOUR, MINUTE } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import { Visit } from "@mcp-trust/egress";
import { checkClock, isOptedOut, isUrlOptedOut } from "@mcp-trust/store";
import { historyErasedAt, optOutStanding } from "@mcp-trust/store/optout";
import { emptyIndex } from "@mcp-trust/testkit/empty-index";
import { send } from "@mcp-trust/testkit/server";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { optOutApp } from "../../../apps/web/src/optout/app.ts";
import { list, listing, rows } from "../../store/test/rig.ts";
import { actOnRequest } from "../src/requests/page-actions.ts";
import { approve } from "../src/requests/rulings.ts";
import { catchUp } from "../src/rounds.ts";
import { emptyTables, listedUrls, newContext, PUBLIC_URL, TOKEN } from "./rig.ts";

const OWN = "http://example.com/mcp";
const FILE = "/.well-known/mcp-trust.txt";
const many = (count, make) => Array.from({ length: count }, (_, n) => make(n));

let [index, db, rig] = [];
beforeAll(async () => {
  index = await emptyIndex();
  db = index.db;
});
afterAll(() => index.close());
beforeEach(async () => {
  await emptyTables(db);
  await list(db, listing("com.example/a", [OWN]));
  rig = await newContext(db, { admin: "admin@staff.test" });
});
const queued = async (kind) => (await rig.queued()).filter((mail) => mail.kind === kind);

test("a clock that jumps two years ahead erases no suspended host", async () => {
  await checkClock(db, HOUR);
  await rig.take(OWN);
  for (const wait of [47 * HOUR, 730 * DAY]) await rig.after(wait);
  expect(await rows(db, "select status from opt_out_requests")).toEqual([{ status: "suspended" }]);
  expect((await historyErasedAt(db, ["example.com"])).size).toBe(0);
});

test("what fell due while we were away is suspended before the first probe", async () => {
  await rig.take(OWN);
  rig.clock += 47 * HOUR;
  await catchUp(rig.context);
  expect(await listedUrls(db)).toEqual([]);
});

describe("nothing is proven by", () => {
  const onlyAt = (host, token, otherwise) => (call) =>
    call.url.hostname === host && call.url.pathname === FILE ? send(call, 200, token) : otherwise(call);
  const redirect = (location) => (call) => send(call, 302, "", { location });
  const EVIL = "example.com.evil.test";

  test.each([
    [
      "another host's token",
      (_, other) => ({
        txt: { "_mcp-trust.example.com": [other] },
        site: onlyAt("example.com", other, redirect("/")),
      }),
    ],
    [
      "a page that echoes its request",
      () => ({
        site: (call) =>
          send(
            call,
            200,
            `${call.url.pathname}\n${call.url.href}\n${Object.values(call.headers).join("\n")}`,
          ),
      }),
    ],
    [
      "a redirect to another host",
      (token) => ({ site: onlyAt("evil.test", token, redirect(`http://evil.test${FILE}`)) }),
    ],
    [
      "a redirect to another path",
      (token) => ({
        site: (call) => (call.url.pathname === FILE ? redirect("/paste")(call) : send(call, 200, token)),
      }),
    ],
    [
      EVIL,
      (token) => ({
        txt: { [`_mcp-trust.${EVIL}`]: [token] },
        site: onlyAt(EVIL, token, (call) => send(call, 404)),
      }),
    ],
    [
      "the token inside other text",
      (token) => ({ site: (call) => send(call, 200, `<p>Searched for ${token}</p>`) }),
    ],
    ["the token on an error page", (token) => ({ site: (call) => send(call, 404, token) })],
  ])("%s", async (_, publish) => {
    const { requests } = await rig.take(`${OWN} http://${EVIL}/`, { From: "admin@example.com" });
    Object.assign(rig, publish(requests[0].token, requests[1].token));
    expect(await rig.after(HOUR)).toEqual([]);
    expect(rig.server.log.map(({ url }) => url.hostname)).toContain("example.com");
    expect(rig.server.log.map(({ url }) => url.hostname)).not.toContain("evil.test");
    expect((await rig.open()).map(({ status }) => status)).toEqual(["waiting", "waiting"]);
  });
});

describe("replies", () => {
  test.each([
    [{ "Return-Path": "<>" }, 0],
    [{ From: "MAILER-DAEMON@sender.test" }, 0],
    [{ "Auto-Submitted": "auto-replied" }, 0],
    [{ Subject: "Automatic reply: Your opt-out request" }, 0],
    [{ From: "optout@index.test" }, 0],
    [{ "List-Id": "<ops.sender.test>" }, 1],
    [{ Precedence: "bulk" }, 1],
    [{ From: "no-reply@sender.test" }, 1],
    [{ From: "nobody" }, 1],
  ])("none goes to %j, which makes %i requests", async (headers, made) => {
    await rig.take(OWN, headers);
    expect([await rig.queued(), (await rig.open()).length]).toEqual([[], made]);
  });

  test("a mail that names nothing is asked for the URL, once", async () => {
    for (const text of ["Stop it", "I said stop"]) await rig.take(text);
    expect(await rig.queued()).toMatchObject([{ kind: "question", body: expect.stringContaining("URL") }]);
  });

  test("one sender gets five a day, and the requests stand", async () => {
    for (const n of many(7, Number)) await rig.take(`h${n}.test`, { From: `a+${n}@sender.test` });
    expect([(await rig.queued()).length, (await rig.open()).length]).toEqual([5, 7]);
  });

  test("all senders together get 200 a day", async () => {
    await rows(
      db,
      `insert into opt_out_outbox (kind, recipient, subject, queued_at)
       select 'receipt', n || '@sender.test', '', now() from generate_series(1, 199) n`,
    );
    for (const name of ["a", "b"]) await rig.take(OWN, { From: `${name}@sender.test` });
    expect(await queued("receipt")).toHaveLength(200);
  });

  test("asking again keeps the token and the deadline", async () => {
    const first = await rig.take(OWN);
    rig.clock += DAY;
    expect((await rig.take("example.com, again")).requests).toEqual(first.requests);
  });

  test("20 hosts are taken from a mail, listed ones first, and the sender is told", async () => {
    const { requests } = await rig.take([...many(30, (n) => `h${n}.test`), OWN].join(" "));
    expect([requests.length, requests.at(-1).host]).toEqual([20, "example.com"]);
    expect((await queued("receipt"))[0].body).toContain("send the rest");
  });
});

describe("suspensions", () => {
  test("past the daily cap they wait for proof, and an alert fires", async () => {
    await list(db, ...many(3, (n) => listing(`test.h${n}/a`, [`http://h${n}.test/`])));
    rig.context.dailyCap = 2;
    await rig.take("h0.test h1.test h2.test");
    await rig.after(47 * HOUR);
    expect(await optOutStanding(db)).toMatchObject({ suspendedHosts: 2, overCap: 1 });
    expect([(await queued("alert")).length, (await queued("notice")).length]).toEqual([1, 1]);
    await rig.after(2 * DAY);
    const { host, token } = (await rig.open()).find(({ reach }) => reach === "over_cap");
    expect(await isOptedOut(db, host)).toBe(false);
    rig.txt[`_mcp-trust.${host}`] = [token];
    await rig.after(6 * HOUR);
    expect(await listedUrls(db)).toEqual([OWN]);
  });

  test.each([
    [50, 0],
    [51, 50],
  ])("of one publisher's %i endpoints, naming one leaves %i", async (size, left) => {
    await list(db, ...many(size, (n) => listing(`test.big/s${n}`, [`http://big.test/${n}`])));
    await rig.take("http://big.test/7");
    await rig.after(47 * HOUR);
    expect((await listedUrls(db)).filter((url) => url !== OWN)).toHaveLength(left);
  });

  test("a host that has become shared loses only the URL named, to which no redirect leads", async () => {
    await rig.take(OWN);
    await list(db, listing("test.other/b", ["http://example.com/other"]));
    await rig.after(47 * HOUR);
    expect(await listedUrls(db)).toEqual(["http://example.com/other"]);

    rig.site = (call) => send(call, 307, "", { location: "/mcp" });
    const visit = new Visit({ ...rig.context.egress, isUrlOptedOut: (url) => isUrlOptedOut(db, url) });
    const asked = visit.request(new URL("http://example.com/other"), {
      method: "GET",
      signal: rig.context.signal,
    });
    await expect(asked.finally(() => visit.close())).rejects.toThrow(/not to be contacted/);
    expect(rig.server.log.map(({ url }) => url.pathname)).not.toContain("/mcp");
  });

  test("one sender's withdrawal leaves another's suspension standing", async () => {
    const [first] = (await rig.take(OWN)).requests;
    await rig.after(47 * HOUR);
    const [second] = (await rig.take("com.example/a", { From: "b@sender.test" })).requests;
    await rig.after(47 * HOUR);
    await actOnRequest(rig.context, first.pageKey, first.id, "withdraw");
    expect(await listedUrls(db)).toEqual([]);
    await actOnRequest(rig.context, second.pageKey, second.id, "withdraw");
    expect(await listedUrls(db)).toEqual([OWN]);
  });

  test("approving a tenant's URL leaves its neighbours, and approving the host does not", async () => {
    await list(db, listing("test.other/b", ["http://example.com/b", "http://example.com/c"]));
    for (const text of [OWN, "example.com"]) await rig.take(text);
    await db.write((tx) => approve(tx, { host: "example.com", url: OWN }));
    expect(await listedUrls(db)).toEqual(["http://example.com/b", "http://example.com/c"]);
    await db.write((tx) => approve(tx, { host: "example.com", url: null }));
    expect([await listedUrls(db), await rig.open()]).toEqual([[], []]);
  });
});

describe("the form", () => {
  const operation = async () => ({ publicUrl: PUBLIC_URL, contact: "optout@index.test" });
  const request = (path, fields) =>
    optOutApp({ ...rig.context, operation }).request(
      `/trust/optout/${path}`,
      fields && { method: "POST", body: new URLSearchParams(fields) },
    );
  async function submit(target, direction) {
    const key = (await request("", { target, direction })).headers.get("location");
    const page = await (await request(key)).text();
    return { key, token: TOKEN.exec(page)[0], id: /name="id" value="([^"]+)"/.exec(page)[1] };
  }

  test("alone never suspends anything", async () => {
    await submit(OWN, "out");
    for (const wait of [3 * DAY, 40 * DAY]) await rig.after(wait);
    expect([await listedUrls(db), await rig.open(), await rig.queued()]).toEqual([[OWN], [], []]);
  });

  test("opts out and back in by proof; a host that has left is asked for the file only on demand", async () => {
    const out = await submit(OWN, "out");
    rig.site = (call) => send(call, 200, out.token);
    await rig.after(5 * MINUTE);
    expect(await listedUrls(db)).toEqual([]);
    const home = await (await request("")).text();
    expect([home.includes("1 host has opted out"), home.includes("example.com")]).toEqual([true, false]);

    const back = await submit(OWN, "in");
    rig.site = (call) => send(call, 200, `${out.token}\n${back.token}`);
    rig.server.log.length = 0;
    await rig.after(HOUR);
    expect(rig.server.log).toEqual([]);
    await request(back.key, { id: back.id, action: "look" });
    await rig.after(5 * MINUTE);
    await rig.after(DAY);
    await list(db, listing("com.example/a", [OWN]));
    expect(await listedUrls(db)).toEqual([OWN]);
  });

  test("lets the real operator undo a forged mail", async () => {
    await rig.take(OWN, { From: "forger@sender.test" });
    await rig.after(47 * HOUR);
    rig.txt["_mcp-trust.example.com"] = [(await submit("example.com", "in")).token];
    await rig.after(5 * MINUTE);
    expect([await listedUrls(db), await rig.open()]).toEqual([[OWN], []]);
  });

  test("brings back a URL that left a shared host, and says when its history was erased", async () => {
    const tenants = [listing("com.example/a", [OWN]), listing("test.other/b", ["http://example.com/b"])];
    await list(db, ...tenants);
    await rig.take(OWN);
    for (const wait of [47 * HOUR, 30 * DAY]) await rig.after(wait);
    rig.txt["_mcp-trust.example.com"] = [(await submit(OWN, "in")).token];
    await rig.after(5 * MINUTE);
    await list(db, ...tenants);
    expect(await listedUrls(db)).toContain(OWN);
    const id = endpointIdOf(OWN);
    expect(await historyErasedAt(db, ["example.com", id])).toEqual(new Map([[id, expect.any(Date)]]));
  });

  test("pressing the button brings a host one request in five minutes", async () => {
    const { key, id } = await submit(OWN, "out");
    for (const _ of many(4, Number)) {
      await request(key, { id, action: "look" });
      await rig.after(MINUTE);
    }
    expect(rig.server.log).toHaveLength(1);
  });

  test.each([
    ['"><script>', 400],
    ["a.test b.test", 400],
    ["a".repeat(9000), 413],
  ])("refuses bad input (%#)", async (target, status) => {
    const response = await request("", { target });
    expect([response.status, await rig.open()]).toEqual([status, []]);
    expect(await response.text()).not.toContain("<script>");
  });

  test("takes 200 requests a day", async () => {
    await submit(OWN, "out");
    await rows(
      db,
      `insert into opt_out_requests select (json_populate_record(r, json_build_object('id', gen_random_uuid()))).*
       from opt_out_requests r, generate_series(1, 199)`,
    );
    expect((await request("", { target: OWN })).status).toBe(429);
  });
});
