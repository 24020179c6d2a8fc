import { UserError } from "@mcp-trust/core";
import { type MailServer, mailFailure } from "@mcp-trust/egress/mail";
import { readState, writeState } from "@mcp-trust/store";
import type { OptOutContext } from "../context.ts";

/** Runs an exchange with a mail server, and records how it went for `status` and the metrics. */
export async function withHealth(
  context: OptOutContext,
  protocol: "imap" | "smtp",
  server: MailServer,
  exchange: () => Promise<void>,
): Promise<void> {
  const message = await exchange().then(
    () => null,
    (error: unknown) => mailFailure(error, server),
  );
  if (context.signal.aborted) return;
  await context.db.write(async (tx) => {
    const now = context.now().toISOString();
    const { workedAt = null, failure = null } = (await readState(tx, protocol)) ?? {};
    const health =
      message === null
        ? { workedAt: now, failure: null }
        : { workedAt, failure: { since: failure?.since ?? now, message } };
    await writeState(tx, protocol, health);
  });
  const what = protocol === "imap" ? "the opt-out mailbox cannot be read" : "opt-out mail cannot be sent";
  if (message !== null) throw new UserError(`${what}: ${message}`);
}
