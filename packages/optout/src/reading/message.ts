import { decodeText } from "@mcp-trust/core";
import { sha256 } from "@mcp-trust/drift";
import type { Email } from "postal-mime";
import { MAIL_BYTES } from "../limits.ts";
import { textOfHtml } from "./html.ts";
import { ownWords } from "./own-words.ts";

/** A mail, reduced to what a request needs. */
export interface Message {
  /** The same for a mail that is delivered twice. */
  digest: string;
  sender: string | null;
  messageId: string | null;
  isReply: boolean;
  /** A bounce or an auto-reply asks for nothing. Mail from a list or a program may ask, but gets no answer. */
  author: "person" | "bulk" | "echo";
  /** The subject and the body, without quotes or signature. */
  text: string;
}

const TEXT_LENGTH = 100_000;
const ADDRESS = /^[\w.+=&'#$*/?^{}~-]{1,64}@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){0,8}$/i;
const MESSAGE_ID = /^<[!-;=?-~]{1,200}>$/;
const AUTO_REPLY_SUBJECT =
  /^(?:auto(?:matic)?[ -]?(?:reply|response)|out of (?:the )?office|undeliver\w+)\b/i;

export function isMailAddress(text: string): boolean {
  return ADDRESS.test(text);
}

function authorOf({ headers, from, subject }: Email): Message["author"] {
  const header = (name: string): string | undefined =>
    headers.find(({ key }) => key === name)?.value.toLowerCase();
  const has = (...names: string[]): boolean => names.some((name) => header(name) !== undefined);
  const [submitted, precedence] = [header("auto-submitted") ?? "no", header("precedence") ?? ""];
  const address = from?.address ?? "";
  const isBounce =
    header("return-path")?.trim() === "<>" ||
    header("content-type")?.startsWith("multipart/report") ||
    has("x-failed-recipients") ||
    /^mailer-daemon(?:@|$)/i.test(address);
  const isAutoReply =
    submitted.startsWith("auto-replied") ||
    precedence === "auto_reply" ||
    has("x-autoreply", "x-autorespond") ||
    AUTO_REPLY_SUBJECT.test(subject ?? "");
  if (isBounce || isAutoReply) return "echo";
  const isBulk =
    !submitted.startsWith("no") ||
    /^(?:bulk|list|junk)/.test(precedence) ||
    has("list-id", "list-unsubscribe", "list-post") ||
    /^(?:no|do[-_.]?not)[-_.]?reply\b/i.test(address);
  return isBulk ? "bulk" : "person";
}

/** An editor may have saved the file as UTF-16, or put a byte order mark or blank lines before the headers. */
function asDelivered(raw: Uint8Array): Buffer {
  const isUtf16 = raw.subarray(0, 4).includes(0);
  const bytes = isUtf16 ? Buffer.from(decodeText(raw)) : Buffer.from(raw);
  const text = bytes.toString("latin1").replace(/^(?:\xef\xbb\xbf)?[ \t\r\n]*(?:From [^:\n][^\n]*\n)?/, "");
  return Buffer.from(text.includes("\n") ? text : text.replaceAll("\r", "\n"), "latin1");
}

/** Null when this is no mail, or one too tangled to parse. */
export async function readMessage(raw: Uint8Array): Promise<Message | null> {
  const { default: PostalMime } = await import("postal-mime");
  const limits = { maxNestingDepth: 20, maxPartCount: 200, forceRfc822Attachments: true };
  const email = await PostalMime.parse(asDelivered(raw.subarray(0, MAIL_BYTES)), limits).catch(() => null);
  if (!email?.headers.some(({ key }) => key === "from" || key === "subject")) return null;

  const { subject = "", messageId = "", date, from, inReplyTo } = email;
  // Only the HTML marks quotes and signatures for sure, and only it is what most senders saw.
  const body = (email.html ? await textOfHtml(email.html) : "").trim() || (email.text ?? "");
  const heading = subject.slice(0, 2000);
  const text = `${heading}\n\n${ownWords(body.slice(0, TEXT_LENGTH), heading)}`;
  const address = from?.address?.toLowerCase() ?? "";
  return {
    // A Message-ID alone would let a forger use up somebody else's.
    digest: sha256(JSON.stringify([messageId, date, address, text])),
    sender: isMailAddress(address) ? address : null,
    messageId: MESSAGE_ID.test(messageId) ? messageId : null,
    isReply: inReplyTo !== undefined,
    author: authorOf(email),
    text,
  };
}
