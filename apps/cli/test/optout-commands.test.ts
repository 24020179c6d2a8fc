import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openDatabase } from "@mcp-trust/store";
import { hasDovecot, MAIL_PASSWORD, startMail } from "@mcp-trust/testkit/mail";
import { Product, siteOf } from "@mcp-trust/testkit/product";
import { send } from "@mcp-trust/testkit/server";
import { expect, onTestFinished, test } from "vitest";
import { rawMail, SENDER, TOKEN } from "../../../packages/optout/test/rig.ts";
import { rows, tablesNaming } from "../../../packages/store/test/rig.ts";
import { readListFile } from "../src/commands/optout/list-file.ts";
import { AGAIN, hostOf, json, startWorld, statusOf } from "./world.ts";

async function inDatabase(product, work) {
  const db = await openDatabase({ databaseUrl: null, dataDir: product.dataDir });
  return work(db).finally(() => db.close(0));
}

function exportedNaming(product, text) {
  return readdirSync(join(product.folder, "site"), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((file) => file.includes(text) || readFileSync(file).includes(text));
}

function ingest(product, raw) {
  const running = product.start(["optout", "ingest"]);
  running.process.stdin.end(raw);
  return running.done;
}

test.skipIf(!hasDovecot)(
  "kill -9 before the reply loses no request, and proof then removes every trace",
  async () => {
    const [world, mail] = [await startWorld(2), await startMail()];
    onTestFinished(mail.close);
    const box = mail.newMailbox();
    const product = world.product({
      MCP_TRUST_IMAP_URL: box.imapUrl,
      MCP_TRUST_SMTP_URL: box.smtpUrl,
      MCP_TRUST_PUBLIC_URL: "https://index.test",
      MCP_TRUST_MAIL_POLL: "200ms",
      MCP_TRUST_METRICS_PORT: "0",
      MCP_TRUST_LOG_LEVEL: "debug",
    });
    const first = product.start(["run"]);
    await expect.poll(() => world.probes().length).toBe(2);
    mail.hooks.beforeAccepting = async () => {
      first.process.kill("SIGKILL");
      throw new Error("cut off");
    };
    await box.receive({ from: SENDER, html: `Please remove <a href="${world.urlOf(0)}">this</a>.` });
    await first.done;
    expect(mail.sentTo(SENDER)).toEqual([]);
    mail.hooks.beforeAccepting = async () => {};

    const second = product.start(["run"]);
    const site = await siteOf(second);
    // The dead process's hold on the reply runs out after five minutes.
    await inDatabase(product, (db) =>
      rows(db, "update opt_out_outbox set try_at = try_at - interval '5 minutes'"),
    );
    await expect.poll(() => mail.sentTo(SENDER).length).toBe(1);
    await product.exported();
    expect(exportedNaming(product, hostOf(0))).not.toEqual([]);

    const { text } = mail.sentTo(SENDER)[0];
    world.special[hostOf(0)] = (call) => send(call, 200, TOKEN.exec(text)[0]);
    const page = site + /optout\/\w+/.exec(text)[0];
    const [, id] = /name="id" value="([^"]+)"/.exec(await (await fetch(page)).text());
    await fetch(page, { method: "POST", body: new URLSearchParams({ id, action: "look" }) });
    await expect
      .poll(() => mail.sentTo(SENDER).map(({ subject }) => subject))
      .toEqual(["Your opt-out request", "Your opt-out is complete"]);
    expect((await json(`${site}api/index.json`)).endpoints.map(({ host }) => host)).toEqual([hostOf(1)]);
    await product.exported();
    expect(exportedNaming(product, hostOf(0))).toEqual([]);
    const naming = await inDatabase(product, (db) => tablesNaming(db, hostOf(0)));
    expect(naming.filter((table) => !table.startsWith("opt_out"))).toEqual([]);

    const metricsUrl = await second.printed(/"metricsUrl":"([^"]+)"/);
    const metrics = async () => (await fetch(`${metricsUrl}/metrics`)).text();
    expect(await metrics()).toContain("mcp_trust_mailbox_up 1");
    await mail.dovecot.stop();
    await expect.poll(metrics).toContain("mcp_trust_mailbox_up 0");
    expect(await product.must(["status"])).toMatch(/Mailbox +failing since/);
    second.process.kill("SIGTERM");
    const { code, stderr } = await second.done;
    expect([code, stderr.includes("mailbox cannot be read")]).toEqual([0, true]);
    expect(stderr).not.toContain(MAIL_PASSWORD.split("/")[0]);
  },
);

test("a deadline that passed while nothing ran is kept by the next crawl, before it probes", async () => {
  const world = await startWorld(2);
  const product = world.product();
  await product.must(["crawl"]);
  await inDatabase(product, async (db) => {
    const taken = await ingest(product, Buffer.concat([rawMail(world.urlOf(0)), Buffer.alloc(3e6, "x\n")]));
    expect(taken).toMatchObject({ code: 0, stdout: expect.stringContaining("is suspended on") });
    await rows(db, "update opt_out_requests set due_at = due_at - interval '47 hours'");
  });
  world.sites.log.length = 0;
  await product.must(["crawl"], AGAIN);
  expect(world.probed()).toEqual(["/mcp/1"]);

  // While the test holds the database, no command has to start it.
  await inDatabase(product, async () => {
    await product.exported();
    expect(exportedNaming(product, hostOf(0))).toEqual([]);

    const saved = await product.must(["optout", "list"]);
    expect(saved).toMatch(/^#: suspended h0\.test\.localhost\n# Request.*\n#.*deleted on \d{4}/);
    writeFileSync(join(product.folder, "list.txt"), `${saved}other.test.localhost\n`);
    expect(await product.must(["optout", "reject", hostOf(0)])).toContain("suspension is lifted");
    expect(await statusOf(product)).toMatchObject({ byState: { live: 2 }, optedOutHosts: 0 });
    await product.must(["optout", "load", "list.txt"]);
    expect(await product.must(["optout", "approve", world.urlOf(0)])).toContain("Deleted 1 endpoint report");
    expect(await product.must(["optout", "list"])).toBe(`${hostOf(0)}\nother.test.localhost\n`);
  });
});

function bareProduct() {
  const product = new Product({}, { hasDataDir: false });
  onTestFinished(product.close);
  return product;
}

test("ingest asks the mail server to try again when the database cannot be used", async () => {
  const product = bareProduct();
  writeFileSync(product.dataDir, "not a folder");
  expect(await ingest(product, rawMail("a.test.localhost"))).toMatchObject({ code: 75, stdout: "" });
});

test.each([
  [{ MCP_TRUST_IMAP_URL: "imaps://a:hunter2/x@mail.localhost" }, "percent-encoded"],
  [{ MCP_TRUST_IMAP_URL: "imaps://a:hunter2@mail.localhost" }, "needs --smtp-url"],
  [{ MCP_TRUST_SMTP_URL: "smtps://a:hunter2@mail.localhost" }, "needs --mail-from"],
  [{ MCP_TRUST_SMTP_URL: "smtps://a@index.test:hunter2@mail.localhost" }, "needs --public-url"],
])("refuses %j without showing the password", async (env, message) => {
  const { code, stderr } = await bareProduct().run(["crawl"], env);
  expect([code, stderr.includes(message), stderr.includes("hunter2")]).toEqual([3, true, false]);
});

test("a list file keeps single URLs apart from hosts, and a line with two hosts stops it", async () => {
  const file = join(bareProduct().folder, "list.txt");
  const id = "0123456789abcdef0123";
  writeFileSync(file, `\ufeffA.test # x\r\n\r\n#: excluded https://b.test/1 ${id}\r\n# c.test\r\n`);
  expect(await readListFile(file)).toEqual([
    { host: "a.test", url: null, isSuspended: false },
    { host: "b.test", url: { id, url: "https://b.test/1" }, isSuspended: false },
  ]);
  for (const line of ["https://a.test/1 https://b.test/1", "#: excluded https://b.test/1"]) {
    writeFileSync(file, `a.test\n${line}\n`);
    await expect(readListFile(file)).rejects.toThrow(/line 2/);
  }
});
