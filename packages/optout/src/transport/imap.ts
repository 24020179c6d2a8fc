import { type MailServer, mailServerAt, PATIENCE } from "@mcp-trust/egress/mail";
import { readState, writeState } from "@mcp-trust/store";
import type { ImapFlow } from "imapflow";
import type { OptOutContext } from "../context.ts";
import { MAIL_BYTES } from "../limits.ts";
import { takeMail } from "../requests/intake.ts";
import { withHealth } from "./server.ts";

/** Our place is kept in the database, not in flags: a person may be reading the same mailbox. */
async function takeNewMail(context: OptOutContext, client: ImapFlow, server: MailServer): Promise<void> {
  const { db, log, signal } = context;
  const { uidValidity, exists } = await client.mailboxOpen(server.folder);
  const mailbox = JSON.stringify([server.host, server.auth?.user, server.folder, String(uidValidity)]);
  const cursor = await readState(db, "mailCursor");
  const last = cursor?.mailbox === mailbox ? cursor.uid : 0;
  const found = exists === 0 ? [] : await client.search({ uid: `${last + 1}:*` }, { uid: true });
  if (!found) throw new Error("the server refused a search");

  for (const uid of found.filter((one) => one > last).sort((a, b) => a - b)) {
    if (signal.aborted) return;
    const wanted = { source: { maxLength: MAIL_BYTES }, internalDate: true };
    const message = await client.fetchOne(String(uid), wanted, { uid: true });
    if (!client.usable) throw new Error("the connection was lost");
    const { source, internalDate } = message || {};
    if (source) {
      // The 48 hours run from the mail's arrival, however long we were away.
      const arrivedAt = new Date(internalDate ?? context.now());
      const intake = await takeMail(context, source, arrivedAt < context.now() ? arrivedAt : context.now());
      const { outcome, requests } = intake;
      const level = outcome === "unreadable" ? "warn" : "info";
      log[level]({ uid, outcome, requests: requests.length }, `read a mail: ${outcome.replace("_", " ")}`);
      // What we could not parse, and what may be a complaint, stays unread for a person to see.
      if (outcome !== "unreadable" && outcome !== "stays")
        await client.messageFlagsAdd(String(uid), ["\\Seen"], { uid: true });
    }
    await db.write((tx) => writeState(tx, "mailCursor", { mailbox, uid }));
  }
}

export async function readMailbox(context: OptOutContext): Promise<void> {
  if (context.mail.imapUrl === null || context.signal.aborted) return;
  const server = mailServerAt(context.mail.imapUrl);
  const { host, port, secure, auth, mustUpgrade } = server;
  const { ImapFlow } = await import("imapflow");
  const options = { host, port, secure, auth, doSTARTTLS: secure ? undefined : mustUpgrade, ...PATIENCE };
  const client = new ImapFlow({ ...options, logger: false, disableAutoIdle: true });
  // The command that was running fails too, and that is what we report.
  client.on("error", () => {});
  const hangUp = (): void => client.close();
  context.signal.addEventListener("abort", hangUp);
  try {
    await withHealth(context, "imap", server, async () => {
      await client.connect();
      await takeNewMail(context, client, server);
      await client.logout();
    });
  } finally {
    context.signal.removeEventListener("abort", hangUp);
    hangUp();
  }
}
