import { deadline, MINUTE, messageOf, pause, SECOND } from "@mcp-trust/core";
import { clearState } from "@mcp-trust/store";
import type { OptOutContext } from "./context.ts";
import { queueNotices } from "./letters/notices.ts";
import { lookForProofs } from "./proof/proof-checks.ts";
import { keepDeadlines } from "./requests/deadlines.ts";
import { readMailbox } from "./transport/imap.ts";
import { sendQueuedMail } from "./transport/smtp.ts";

type Chore = (context: OptOutContext) => Promise<void>;

const CHORES: Chore[] = [readMailbox, keepDeadlines, lookForProofs, queueNotices, sendQueuedMail];
const LONGEST_REST_MS = 10 * SECOND;
const CATCH_UP_MS = 15 * SECOND;
const REPEAT_ERROR_AFTER_MS = 10 * MINUTE;

/** Does each chore once, whether or not the others fail. Returns the failures. */
export async function tendOnce(context: OptOutContext): Promise<string[]> {
  const failures: string[] = [];
  for (const chore of CHORES) await chore(context).catch((error: unknown) => failures.push(messageOf(error)));
  return failures;
}

interface Shift {
  startsAtOnce: boolean;
  /** Ends the loop, but lets a chore that has begun finish. */
  until: AbortSignal;
}

/** Each chore has its own loop, so that no slow server holds up a deadline. */
async function repeat(context: OptOutContext, chore: Chore, { startsAtOnce, until }: Shift): Promise<void> {
  const { log, mail, signal } = context;
  const restMs = chore === readMailbox ? mail.pollMs : Math.min(mail.pollMs, LONGEST_REST_MS);
  let loggedAt = -Infinity;
  if (!startsAtOnce) await pause(restMs, until);
  while (!until.aborted) {
    await chore(context).catch((error: unknown) => {
      if (signal.aborted || Date.now() - loggedAt < REPEAT_ERROR_AFTER_MS) return;
      loggedAt = Date.now();
      log.error(`${messageOf(error)}; it will be tried again`);
    });
    await pause(restMs, until);
  }
}

/** A mailbox that has been switched off must not show as failing for ever. */
function forgetUnusedServers({ db, mail }: OptOutContext): Promise<void> {
  return db.write(async (tx) => {
    if (mail.imapUrl === null) await clearState(tx, "imap");
    if (mail.smtpUrl === null) await clearState(tx, "smtp");
  });
}

/**
 * Before the first probe after a start: suspends what fell due while we were away, mail that has
 * waited that long included. A failure is left to the scheduler's loops, which report it.
 */
export async function catchUp(context: OptOutContext): Promise<void> {
  const { signal, clear } = deadline(CATCH_UP_MS, context.signal);
  await readMailbox({ ...context, signal }).catch(() => {});
  clear();
  await keepDeadlines(context).catch(() => {});
}

/** For a scheduler: until the context's signal aborts. */
export async function keepTending(context: OptOutContext): Promise<void> {
  await forgetUnusedServers(context).catch((error: unknown) => context.log.warn(messageOf(error)));
  await Promise.all(
    CHORES.map((chore) => repeat(context, chore, { startsAtOnce: true, until: context.signal })),
  );
}

/** For a crawl, which may take hours: first, and then for as long as it runs. Returns the failures of both. */
export async function tendAround(context: OptOutContext, crawl: () => Promise<string[]>): Promise<string[]> {
  const failures = await tendOnce(context);
  const crawled = new AbortController();
  const loops = CHORES.map((chore) => repeat(context, chore, { startsAtOnce: false, until: crawled.signal }));
  try {
    return [...failures, ...(await crawl())];
  } finally {
    crawled.abort();
    await Promise.all(loops);
  }
}
