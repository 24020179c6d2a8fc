import { MINUTE, messageOf, pause, SECOND } from "@mcp-trust/core";
import { clearState } from "@mcp-trust/store";
import { keepDeadlines } from "./deadlines.ts";
import type { Desk } from "./desk.ts";
import { lookForProofs } from "./looks.ts";
import { queueNotices } from "./notices.ts";
import { readMailbox } from "./transport/imap.ts";
import { sendQueuedMail } from "./transport/smtp.ts";

type Chore = (desk: Desk) => Promise<void>;

const CHORES: Chore[] = [readMailbox, keepDeadlines, lookForProofs, queueNotices, sendQueuedMail];
const LONGEST_REST_MS = 10 * SECOND;
const REPEAT_ERROR_AFTER_MS = 10 * MINUTE;

/** Does each chore once, whether or not the others fail. Returns the failures. */
export async function tendOnce(desk: Desk): Promise<string[]> {
  const failures: string[] = [];
  for (const chore of CHORES) await chore(desk).catch((error: unknown) => failures.push(messageOf(error)));
  return failures;
}

interface Shift {
  startsAtOnce: boolean;
  /** Ends the loop, but lets a chore that has begun finish. */
  until: AbortSignal;
}

/** Each chore has its own loop, so that no slow server holds up a deadline. */
async function repeat(desk: Desk, chore: Chore, { startsAtOnce, until }: Shift): Promise<void> {
  const { log, mail, signal } = desk;
  const restMs = chore === readMailbox ? mail.pollMs : Math.min(mail.pollMs, LONGEST_REST_MS);
  let loggedAt = -Infinity;
  if (!startsAtOnce) await pause(restMs, until);
  while (!until.aborted) {
    await chore(desk).catch((error: unknown) => {
      if (signal.aborted || Date.now() - loggedAt < REPEAT_ERROR_AFTER_MS) return;
      loggedAt = Date.now();
      log.error(`${messageOf(error)}; it will be tried again`);
    });
    await pause(restMs, until);
  }
}

/** A mailbox that has been switched off must not show as failing for ever. */
function forgetUnusedServers({ db, mail }: Desk): Promise<void> {
  return db.write(async (tx) => {
    if (mail.imapUrl === null) await clearState(tx, "imap");
    if (mail.smtpUrl === null) await clearState(tx, "smtp");
  });
}

/** For a scheduler: until the desk's signal aborts. */
export async function keepTending(desk: Desk): Promise<void> {
  await forgetUnusedServers(desk).catch((error: unknown) => desk.log.warn(messageOf(error)));
  await Promise.all(CHORES.map((chore) => repeat(desk, chore, { startsAtOnce: true, until: desk.signal })));
}

/** For a crawl, which may take hours: first, and then for as long as it runs. Returns the failures of both. */
export async function tendAround(desk: Desk, crawl: () => Promise<string[]>): Promise<string[]> {
  const failures = await tendOnce(desk);
  const crawled = new AbortController();
  const loops = CHORES.map((chore) => repeat(desk, chore, { startsAtOnce: false, until: crawled.signal }));
  try {
    return [...failures, ...(await crawl())];
  } finally {
    crawled.abort();
    await Promise.all(loops);
  }
}
