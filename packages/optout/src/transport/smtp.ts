import { MINUTE } from "@mcp-trust/core";
import { type MailServer, mailServerAt, sendMail } from "@mcp-trust/egress/mail";
import { claimMail, type OutgoingMail, settleMail } from "@mcp-trust/store/optout";
import { later, type OptOutContext } from "../context.ts";
import { withHealth } from "./server.ts";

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
  const { id, recipient: to, subject, inReplyTo, kind } = mail;
  const autoSubmitted = ["digest", "alert", "complaint"].includes(kind) ? "auto-generated" : "auto-replied";
  const body = mail.body ?? "";
  try {
    await sendMail(server, { id, from, to, subject, body, inReplyTo, autoSubmitted }, context.signal);
  } catch (error) {
    if (!isUnknownRecipient(error)) throw error;
    context.log.warn({ mailId: id }, "the mail server refused a recipient for good");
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
