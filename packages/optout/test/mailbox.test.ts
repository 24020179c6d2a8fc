import { DAY, HOUR, MINUTE } from "@mcp-trust/core";
import { isOptedOut } from "@mcp-trust/store";
import { historyErasedAt, optOutStanding } from "@mcp-trust/store/optout";
import { emptyIndex } from "@mcp-trust/testkit/empty-index";
import { hasDovecot, MAIL_PASSWORD, startMail } from "@mcp-trust/testkit/mail";
import { send } from "@mcp-trust/testkit/server";
import { afterAll, beforeAll, beforeEach, describe, expect, test } from "vitest";
import { optOutApp } from "../../../apps/web/src/optout/app.ts";
import { claim, list, listing, round, rows, tablesNaming } from "../../store/test/rig.ts";
import { reject } from "../src/requests/rulings.ts";
import { emptyTables, listedUrls, newContext, PUBLIC_URL, SENDER, TOKEN } from "./rig.ts";

const ADMIN = "admin@staff.test";
const [OWN, TENANT, NEIGHBOUR] = ["http://own.test/mcp", "http://shared.test/a", "http://shared.test/b"];
const ALL = [OWN, TENANT, NEIGHBOUR];
const LISTINGS = ALL.map((url, n) => listing(`test.p${n}/server`, [url]));

describe.skipIf(!hasDovecot)("through real SMTP and IMAP servers", () => {
  let [index, db, mail, box, rig] = [];
  beforeAll(async () => {
    [index, mail] = await Promise.all([emptyIndex(), startMail()]);
    db = index.db;
  });
  afterAll(() => Promise.all([index.close(), mail.close()]));
  beforeEach(async () => {
    await emptyTables(db);
    await list(db, ...LISTINGS);
    await round(db, "own.test");
    box = mail.newMailbox();
    rig = await newContext(db, { ...box, from: box.address, admin: ADMIN });
  });

  async function ask(text, more = {}) {
    await box.receive({ from: SENDER, subject: "Remove us", text, ...more });
    expect(await rig.after(MINUTE)).toEqual([]);
    return mail.sentTo(SENDER).at(-1);
  }

  test("received: one reply says what happens when, with a token and a link, and the administrator hears", async () => {
    const reply = await ask(`BUY PILLS and remove ${OWN}`, { messageId: "<1@sender.test>" });
    await rig.after(MINUTE);
    expect(mail.sentTo(SENDER)).toHaveLength(1);
    expect(reply.text).toMatch(/own\.test\nThe host is suspended on \d{4}-\d\d-\d\d \d\d:\d\d UTC/);
    expect(reply.text).toMatch(TOKEN);
    expect(reply.text).toContain(`${PUBLIC_URL}/trust/optout/`);
    expect(reply.inReplyTo).toBe("<1@sender.test>");
    expect(JSON.stringify(reply)).not.toMatch(/PILLS|Remove us/);
    expect(await tablesNaming(db, "PILLS")).toEqual([]);
    expect(mail.sentTo(ADMIN).map(({ text }) => text)).toEqual([expect.stringContaining("own.test")]);
    expect(await listedUrls(db)).toEqual(ALL);
  });

  test.each(["DNS", "a file"])(
    "proven in %s: excluded and deleted at once, and the sender is told",
    async (way) => {
      const [token] = TOKEN.exec((await ask(OWN)).text);
      if (way === "DNS") rig.txt["_mcp-trust.own.test"] = ["v=spf1", token];
      else rig.site = (call) => send(call, 200, `\ufeff# ours\r\n${token}\r\n`);
      await rig.after(5 * MINUTE);
      await list(db, ...LISTINGS);
      expect((await tablesNaming(db, "own.test")).sort()).toEqual(["opt_out_requests", "opt_outs"]);
      expect(mail.sentTo(SENDER).at(-1).subject).toBe("Your opt-out is complete");
      await rig.after(DAY);
      expect(await tablesNaming(db, SENDER)).toEqual([]);
    },
  );

  test("neither proven nor rejected: suspended within 48 hours, and deleted 30 days later", async () => {
    await ask(OWN);
    await rig.after(39 * HOUR);
    expect(await listedUrls(db)).toEqual(ALL);
    await rig.after(HOUR);
    await list(db, ...LISTINGS);
    expect(await listedUrls(db)).toEqual([TENANT, NEIGHBOUR]);
    expect([await claim(db, "own.test"), await isOptedOut(db, "own.test")]).toEqual([null, true]);
    await rig.after(29 * DAY);
    expect(await tablesNaming(db, "own.test")).toContain("opt_out_archive");
    await rig.after(DAY);
    expect((await tablesNaming(db, "own.test")).sort()).toEqual(["opt_out_requests", "opt_outs"]);
    expect([...(await historyErasedAt(db, ["own.test", "shared.test"])).keys()]).toEqual(["own.test"]);
  });

  test("on a shared host only the URL named leaves, and the bare host takes out nothing", async () => {
    expect((await ask(TENANT)).text).toContain("Only the URLs named");
    expect((await ask("shared.test")).text).toContain("Nothing happens without proof");
    for (const wait of [47 * HOUR, 31 * DAY]) {
      await rig.after(wait);
      await list(db, ...LISTINGS);
      expect(await listedUrls(db)).toEqual([OWN, NEIGHBOUR]);
    }
    expect(await rows(db, "select from opt_out_archive")).toEqual([]);
    expect((await claim(db, "shared.test")).url).toBe(NEIGHBOUR);
  });

  test("withdrawn: listed again, whole; but a scanner that opens the link withdraws nothing", async () => {
    const before = await rows(db, "select * from records, daily_totals");
    const [link] = /https:\/\/index\.test\S+/.exec((await ask(OWN)).text);
    await rig.after(47 * HOUR);
    const app = optOutApp({
      ...rig.context,
      operation: async () => ({ publicUrl: PUBLIC_URL, contact: null }),
    });
    const [, id] = /name="id" value="([^"]+)"/.exec(await (await app.request(link)).text());
    const withdrawal = `id=${id}&action=withdraw`;
    for (const method of ["GET", "HEAD"]) await app.request(`${link}?${withdrawal}`, { method });
    await app.request(link, { method: "POST" });
    await app.request(`${PUBLIC_URL}/trust/optout/${"0".repeat(32)}`, { method: "POST", body: withdrawal });
    expect(await listedUrls(db)).not.toContain(OWN);

    await app.request(link, { method: "POST", body: withdrawal });
    await rig.after(31 * DAY);
    expect(await listedUrls(db)).toEqual(ALL);
    expect(await rows(db, "select * from records, daily_totals")).toEqual(before);
  });

  test("rejected: listed again, and the sender is told", async () => {
    await ask(TENANT);
    await rig.after(47 * HOUR);
    await db.write((tx) => reject(tx, { host: "shared.test", url: TENANT }));
    await rig.after(MINUTE);
    expect(await listedUrls(db)).toEqual(ALL);
    expect(mail.sentTo(SENDER).at(-1).text).toContain("rejected");
  });

  test("a host that is not listed opts out by proof alone, and the reply does not repeat it", async () => {
    const { text } = await ask("http://later.test/mcp");
    expect(text).not.toContain("later.test");
    await rig.after(3 * DAY);
    expect(await isOptedOut(db, "later.test")).toBe(false);
    rig.txt["_mcp-trust.later.test"] = TOKEN.exec(text);
    await rig.after(6 * HOUR);
    await list(db, listing("test.later/x", ["http://later.test/mcp"]));
    expect(await listedUrls(db)).toEqual(ALL);
  });

  test("a mailbox that is down shows, is tried again, and the deadline runs from the mail's arrival", async () => {
    await box.receive({ from: SENDER, text: OWN });
    await mail.dovecot.stop();
    const failures = await rig.after(HOUR).finally(mail.dovecot.start);
    expect(failures).toEqual([expect.stringContaining("mailbox cannot be read")]);
    expect((await optOutStanding(db)).imap.failure).not.toBeNull();
    await rig.after(46 * HOUR);
    expect((await optOutStanding(db)).imap.failure).toBeNull();
    expect(await listedUrls(db)).not.toContain(OWN);
  });

  test("a refused reply is sent later, and a wrong password is not shown", async () => {
    const { smtpUrl } = rig.context.mail;
    rig.context.mail.smtpUrl = smtpUrl.replace("s3cret", "wr0ng");
    await box.receive({ from: SENDER, text: OWN });
    const failures = await rig.after(MINUTE);
    expect(failures).toEqual([expect.stringContaining("*** is wrong")]);
    expect([await tablesNaming(db, "wr0ng"), await tablesNaming(db, MAIL_PASSWORD)]).toEqual([[], []]);
    rig.context.mail.smtpUrl = smtpUrl;
    await box.receive({ from: "unknown@sender.test", text: OWN });
    expect(await rig.after(5 * MINUTE)).toEqual([]);
    expect([mail.sentTo(SENDER).length, (await optOutStanding(db)).unsentMails]).toEqual([1, 0]);
  });

  test("two schedulers, and a mailbox read again from its start, handle a mail once", async () => {
    await box.receive({ from: SENDER, text: OWN });
    await Promise.all([rig.after(0), rig.after(0)]);
    await rows(db, "delete from index_state where key = 'mailCursor'");
    await Promise.all([rig.after(47 * HOUR), rig.after(0)]);
    expect([mail.sentTo(SENDER).length, mail.sentTo(ADMIN).length]).toEqual([1, 1]);
    expect(await rows(db, "select status, cost from opt_out_requests")).toEqual([
      { status: "suspended", cost: 1 },
    ]);
  });
});
