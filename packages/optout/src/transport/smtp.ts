import { once } from "node:events";
import { MINUTE } from "@mcp-trust/core";
import { claimMail, type OutgoingMail, settleMail } from "@mcp-trust/store/optout";
import { later, type OptOutContext } from "../context.ts";
import { type MailServer, mailServerAt, PATIENCE, withHealth } from "./server.ts";

const RETRY_MS = 5 * MINUTE;

/** One address that does not exist says nothing about the server. A refusal to relay does. */
function isUnknownRecipient(error: unknown): boolean {
  if (!(error instanceof Error && "command" in error && "response" in error)) return false;
  const response = String(error.response);
  return error.command === "RCPT TO" && /^5(?:01|5[013])/.test(response) && !/ 5\.7\.|relay/i.test(response);
}

async function send(
  context: OptOutContext,
  server: MailServer,
  from: string,
  mail: OutgoingMail,
): Promise<void> {
  const { createTransport } = await import("nodemailer");
  context.signal.throwIfAborted();
  const { host, port, secure, auth, mustUpgrade } = server;
  const tls = { secure, requireTLS: mustUpgrade, ignoreTLS: !secure && !mustUpgrade };
  const transport = createTransport({ host, port, auth, ...tls, ...PATIENCE });
  const isForAdmin = mail.kind === "digest" || mail.kind === "alert";
  const done = new AbortController();
  // Nodemailer cannot be interrupted, and a silent server must not hold up our own stop.
  const stopped = once(context.signal, "abort", { signal: done.signal }).then(() =>
    context.signal.throwIfAborted(),
  );
  try {
    const sending = transport.sendMail({
      from: { name: "MCP Trust Index", address: from },
      to: { name: "", address: mail.recipient },
      subject: mail.subject,
      text: `${mail.body}\n`,
      // A mail that is sent again after a crash keeps its id, so that mail programs show it once.
      messageId: `<${mail.id}@${from.split("@")[1]}>`,
      ...(mail.inReplyTo && { inReplyTo: mail.inReplyTo, references: mail.inReplyTo }),
      headers: {
        "Auto-Submitted": isForAdmin ? "auto-generated" : "auto-replied",
        "X-Auto-Response-Suppress": "All",
      },
    });
    await Promise.race([sending, stopped]);
  } catch (error) {
    if (!isUnknownRecipient(error)) throw error;
    context.log.warn({ mailId: mail.id }, "the mail server refused a recipient for good");
  } finally {
    done.abort();
    transport.close();
  }
}

/** Sends what is queued. A mail leaves the queue only after the server has taken it. */
export async function sendQueuedMail(context: OptOutContext): Promise<void> {
  const { db, signal } = context;
  const { smtpUrl, from } = context.mail;
  if (smtpUrl === null || from === null) return;
  const server = mailServerAt(smtpUrl);
  while (!signal.aborted) {
    const mail = await db.write((tx) => claimMail(tx, context.now(), later(context.now(), RETRY_MS)));
    if (!mail) return;
    await withHealth(context, "smtp", server, async () => {
      await send(context, server, from, mail);
      await db.write((tx) => settleMail(tx, mail.id));
    });
  }
}
