import { once } from "node:events";
import { unescape as percentDecode } from "node:querystring";
import { clip, isLoopback, messageOf, SECOND, storable } from "@mcp-trust/core";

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

/** The error in words. A server may quote our login in its refusal, as it was typed or as it was sent. */
export function mailFailure(error: unknown, { auth }: MailServer): string {
  const said = error instanceof Error && "responseText" in error ? `: ${String(error.responseText)}` : "";
  const { user = "", pass = "" } = auth ?? {};
  const encoded = [`\0${user}\0${pass}`, pass].map((text) => Buffer.from(text).toString("base64"));
  const secrets = pass === "" ? [] : [...encoded, encodeURIComponent(pass), pass];
  const text = secrets.reduce((rest, secret) => rest.replaceAll(secret, "***"), messageOf(error) + said);
  return storable(clip(text, 200));
}

export interface Mail {
  /** A mail that is sent again after a crash keeps its id, so that mail programs show it once. */
  id: string;
  from: string;
  to: string;
  subject: string;
  body: string;
  inReplyTo?: string | null;
  autoSubmitted: "auto-generated" | "auto-replied";
}

/** Resolves once the server has taken the mail. */
export async function sendMail(server: MailServer, mail: Mail, signal: AbortSignal): Promise<void> {
  const { createTransport } = await import("nodemailer");
  signal.throwIfAborted();
  const { host, port, secure, auth, mustUpgrade } = server;
  const tls = { secure, requireTLS: mustUpgrade, ignoreTLS: !secure && !mustUpgrade };
  const transport = createTransport({ host, port, auth, ...tls, ...PATIENCE });
  const done = new AbortController();
  // Nodemailer cannot be interrupted, and a silent server must not hold up our own stop.
  const stopped = once(signal, "abort", { signal: done.signal }).then(() => signal.throwIfAborted());
  try {
    const sending = transport.sendMail({
      from: { name: "MCP Trust Index", address: mail.from },
      to: { name: "", address: mail.to },
      subject: mail.subject,
      text: `${mail.body}\n`,
      messageId: `<${mail.id}@${mail.from.split("@")[1]}>`,
      ...(mail.inReplyTo && { inReplyTo: mail.inReplyTo, references: mail.inReplyTo }),
      headers: { "Auto-Submitted": mail.autoSubmitted, "X-Auto-Response-Suppress": "All" },
    });
    await Promise.race([sending, stopped]);
  } finally {
    done.abort();
    transport.close();
  }
}
