import { randomUUID } from "node:crypto";
import { connect } from "node:net";
import { parseNetwork } from "@mcp-trust/egress";
import { openRequests } from "@mcp-trust/store/optout";
import { send } from "@mcp-trust/testkit/server";
import { serveInTest } from "@mcp-trust/testkit/test-server";
import { sql } from "drizzle-orm";
import { pino } from "pino";
import { rows, tableNames } from "../../store/test/rig.ts";
import { takeMail } from "../src/requests/intake.ts";
import { tendOnce } from "../src/rounds.ts";

export const PUBLIC_URL = "https://index.test";
export const SENDER = "operator@sender.test";
export const TOKEN = /mcp-trust-opt(?:out|in)=[\da-f]{32}/;

export async function emptyTables(db) {
  const names = (await tableNames(db)).filter((name) => name !== "schema_version");
  await db.orm.execute(sql.raw(names.map((name) => `delete from ${name}`).join(";")));
}

export const listedUrls = async (db) =>
  (await rows(db, "select url from endpoints order by url")).map(({ url }) => url);

export function rawMail(body, headers = {}) {
  const all = { From: SENDER, Subject: "Opt out", "Message-ID": `<${randomUUID()}@sender.test>`, ...headers };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}`);
  return Buffer.from(`${lines.join("\r\n")}\r\n\r\n${body}\r\n`);
}

/** A context with its own clock and DNS. Every host is one loopback server, and no other port can be dialled. */
export async function newContext(db, mail = {}) {
  const rig = { txt: {}, logged: [], clock: Date.now(), site: (call) => send(call, 404) };
  const server = await serveInTest((call) => rig.site(call));
  const context = {
    db,
    log: pino({}, { write: (line) => rig.logged.push(line) }),
    mail: { imapUrl: null, smtpUrl: null, from: "optout@index.test", admin: null, pollMs: 100, ...mail },
    publicUrl: PUBLIC_URL,
    dailyCap: 25,
    egress: {
      onlyNet: [parseNetwork("127.0.0.1/32")],
      userAgent: "test",
      resolve: async () => ["127.0.0.1"],
      openSocket: () => connect(server.port, "127.0.0.1"),
    },
    resolveTxt: async (name) => rig.txt[name] ?? [],
    now: () => new Date(rig.clock),
    signal: new AbortController().signal,
  };
  return Object.assign(rig, {
    context,
    server,
    take: (body, headers) => takeMail(context, rawMail(body, headers)),
    open: (host) => openRequests(db, host),
    queued: () => rows(db, "select kind, recipient, subject, body from opt_out_outbox"),
    /** Moves the clock on and does every chore. Gives the failures. */
    after(ms) {
      rig.clock += ms;
      return tendOnce(context);
    },
  });
}
