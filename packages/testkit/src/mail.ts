import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { ImapFlow } from "imapflow";
import { createTransport, type SendMailOptions } from "nodemailer";
import PostalMime, { type Email } from "postal-mime";
import { SMTPServer } from "smtp-server";
import { startDovecot } from "./mail-dovecot.ts";
import { freePort } from "./server.ts";

export { hasDovecot } from "./mail-dovecot.ts";

export const MAIL_PASSWORD = "s3cret/pass";
const MAILBOX_DOMAIN = "index.test";

/** A real SMTP server in front of Dovecot. Mail for the index goes into Dovecot; all other mail is kept here. */
export async function startMail() {
  const [dovecot, smtpPort] = [await startDovecot(MAIL_PASSWORD), await freePort()];
  const sent: Email[] = [];
  const hooks = {
    /** Runs before a mail for the outside is accepted. It may throw, or never return. */
    beforeAccepting: async (_mail: Email): Promise<void> => {},
  };

  async function deliver(recipient: string, raw: Buffer): Promise<void> {
    if (!recipient.endsWith(`@${MAILBOX_DOMAIN}`)) {
      const mail = await PostalMime.parse(raw);
      await hooks.beforeAccepting(mail);
      return void sent.push(mail);
    }
    const auth = { user: recipient, pass: MAIL_PASSWORD };
    const client = new ImapFlow({
      host: "127.0.0.1",
      port: dovecot.port,
      secure: false,
      auth,
      logger: false,
    });
    await client.connect();
    await client.append("INBOX", raw);
    await client.logout();
  }

  const smtp = new SMTPServer({
    disabledCommands: ["STARTTLS"],
    authOptional: true,
    allowInsecureAuth: true,
    disableReverseLookup: true,
    closeTimeout: 100,
    onAuth: ({ username, password }, _session, done) =>
      password === MAIL_PASSWORD ? done(null, { user: username }) : done(new Error(`${password} is wrong`)),
    onRcptTo: ({ address }, _session, done) =>
      done(address.startsWith("unknown@") ? new Error("No such user") : undefined),
    onData(stream, { envelope }, done) {
      buffer(stream)
        .then((raw) => deliver(envelope.rcptTo[0]?.address ?? "", raw))
        .then(() => done(), done);
    },
  });
  smtp.on("error", () => {});
  await once(smtp.listen(smtpPort, "127.0.0.1"), "listening");

  let mailboxes = 0;
  return {
    dovecot,
    hooks,
    sentTo: (address: string): Email[] => sent.filter(({ to }) => to?.[0]?.address === address),
    /** A new, empty mailbox, and the settings that reach it. It also forgets what was sent so far. */
    newMailbox() {
      const address = `optout${++mailboxes}@${MAILBOX_DOMAIN}`;
      const login = `${encodeURIComponent(address)}:${encodeURIComponent(MAIL_PASSWORD)}@127.0.0.1`;
      const transport = createTransport({ host: "127.0.0.1", port: smtpPort });
      sent.length = 0;
      return {
        address,
        imapUrl: `imap://${login}:${dovecot.port}`,
        smtpUrl: `smtp://${login}:${smtpPort}`,
        receive: async (mail: SendMailOptions): Promise<void> =>
          void (await transport.sendMail({ to: address, ...mail })),
      };
    },
    async close(): Promise<void> {
      await new Promise<void>((resolve) => smtp.close(resolve));
      await dovecot.close();
    },
  };
}
