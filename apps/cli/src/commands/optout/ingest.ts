import { createReadStream } from "node:fs";
import { messageOf, UsageError, UserError, visible } from "@mcp-trust/core";
import { type Intake, MAIL_BYTES, outlookOf, sendQueuedMail, takeMail } from "@mcp-trust/optout";
import type { Settings } from "../../command-line/settings.ts";
import { currentOperation, withDatabase } from "../../wiring/crawler.ts";
import { createLog } from "../../wiring/log.ts";
import { optOutContextFor } from "./context.ts";

/** EX_TEMPFAIL: the mail server keeps the message and delivers it again. */
const EXIT_TRY_AGAIN = 75;

const NOTHING_TAKEN: Partial<Record<Intake["outcome"], string>> = {
  automatic: "Ignored: it is a bounce, an auto-reply or our own mail.",
  seen_before: "Ignored: this mail has been handled before.",
  names_nothing: "The mail names no host.",
};

/** A pipe is read to its end even past the limit: hanging up on a mail server fails the delivery. */
async function readStart(file: string | null): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  try {
    for await (const chunk of file ? createReadStream(file, { end: MAIL_BYTES }) : process.stdin) {
      if (length < MAIL_BYTES) chunks.push(chunk);
      length += chunk.length;
    }
  } catch (error) {
    throw new UserError(`${file ?? "standard input"} cannot be read: ${messageOf(error)}`);
  }
  return Buffer.concat(chunks);
}

function take(settings: Settings, raw: Buffer): Promise<Intake> {
  const log = createLog(settings.logLevel);
  return withDatabase(settings, async (db) => {
    const { publicUrl, contact } = await currentOperation(db, settings);
    const context = optOutContextFor(
      db,
      { ...settings, publicUrl, contact },
      log,
      new AbortController().signal,
    );
    const intake = await takeMail(context, raw);
    await sendQueuedMail(context).catch((error: unknown) => log.warn(`${messageOf(error)}; it stays queued`));
    return intake;
  });
}

export async function ingest(settings: Settings, given: string | undefined): Promise<void> {
  const file = given === undefined || given === "-" ? null : given;
  if (!file && process.stdin.isTTY) throw new UsageError("give a file, or pipe one message in");
  const raw = await readStart(file);
  const intake = await take(settings, raw).catch((error: unknown) => {
    console.error(`mcp-trust: the mail was not taken: ${visible(messageOf(error))}`);
    process.exitCode = EXIT_TRY_AGAIN;
  });
  if (!intake) return;
  const { outcome, requests, stays = [], wasCut } = intake;
  if (outcome === "unreadable")
    throw new UserError(`${file ?? "the input"} is no mail message: it needs a From or Subject header`);
  const lines = requests.map((request) => `${request.host}: ${outlookOf(request)}`);
  for (const { host, urls } of stays)
    lines.push(
      `${visible(urls.join(", ")) || host}: The mail asks to keep this listed, so no request was opened for it.`,
    );
  if (outcome === "stays" && stays.length === 0)
    lines.push("The mail asks to stay listed, and names no listed host.");
  if (wasCut) lines.push("It names more than one mail may; the rest was not taken.");
  console.log(NOTHING_TAKEN[outcome] ?? lines.join("\n"));
}
