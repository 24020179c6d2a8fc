import { unescape as percentDecode } from "node:querystring";
import { clip, isLoopback, messageOf, SECOND, storable, UserError } from "@mcp-trust/core";
import { readState, writeState } from "@mcp-trust/store";
import type { OptOutContext } from "../context.ts";

export const PATIENCE = {
  connectionTimeout: 15 * SECOND,
  greetingTimeout: 15 * SECOND,
  socketTimeout: 60 * SECOND,
};

const PORTS: Record<string, number> = { "imaps:": 993, "imap:": 143, "smtps:": 465, "smtp:": 587 };

export interface MailServer {
  host: string;
  port: number;
  /** TLS from the first byte. */
  secure: boolean;
  /** Otherwise STARTTLS is a must, unless the connection never leaves this machine. */
  mustUpgrade: boolean;
  auth: { user: string; pass: string } | undefined;
  folder: string;
}

export function mailServerAt(text: string): MailServer {
  const url = new URL(text);
  const secure = url.protocol.endsWith("s:");
  return {
    host: url.hostname.replace(/^\[|\]$/g, ""),
    port: Number(url.port || PORTS[url.protocol]),
    secure,
    mustUpgrade: !secure && !isLoopback(`http://${url.hostname}`),
    auth: url.username ? { user: percentDecode(url.username), pass: percentDecode(url.password) } : undefined,
    folder: percentDecode(url.pathname.slice(1)) || "INBOX",
  };
}

/** A server may quote our login in its refusal, as it was typed or as it was sent. */
function withoutSecrets(error: unknown, { auth }: MailServer): string {
  const said = error instanceof Error && "responseText" in error ? `: ${String(error.responseText)}` : "";
  const { user = "", pass = "" } = auth ?? {};
  const encoded = [`\0${user}\0${pass}`, pass].map((text) => Buffer.from(text).toString("base64"));
  const secrets = pass === "" ? [] : [...encoded, encodeURIComponent(pass), pass];
  const text = secrets.reduce((rest, secret) => rest.replaceAll(secret, "***"), messageOf(error) + said);
  return storable(clip(text, 200));
}

/** Runs an exchange with a mail server, and records how it went for `status` and the metrics. */
export async function withHealth(
  context: OptOutContext,
  protocol: "imap" | "smtp",
  server: MailServer,
  exchange: () => Promise<void>,
): Promise<void> {
  const message = await exchange().then(
    () => null,
    (error: unknown) => withoutSecrets(error, server),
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
