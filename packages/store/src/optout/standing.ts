import { eq, isNotNull } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { type MailHealth, readState } from "../db/state.ts";
import { openRequests } from "./requests.ts";
import { optedOutUrls, outbox, suspendedHosts } from "./schema.ts";

export interface OptOutStanding {
  /** Open requests, apart from those of the form. */
  waiting: number;
  /** Those of them that the daily cap keeps from being suspended. */
  overCap: number;
  /** When the next waiting request is to be suspended. In the past, if no scheduler runs. */
  nextSuspensionAt: string | null;
  suspendedHosts: number;
  suspendedUrls: number;
  unsentMails: number;
  /** Null while no scheduler has used them. */
  imap: MailHealth | null;
  smtp: MailHealth | null;
}

export async function optOutStanding(db: Queries): Promise<OptOutStanding> {
  const { orm } = db;
  const waiting = (await openRequests(db)).filter(
    ({ status, reach }) => status === "waiting" && reach !== "form",
  );
  const deadlines = waiting
    .filter(({ reach }) => reach === "host" || reach === "urls")
    .map(({ dueAt }) => dueAt.toISOString());
  return {
    waiting: waiting.length,
    overCap: waiting.filter(({ reach }) => reach === "over_cap").length,
    nextSuspensionAt: deadlines.sort()[0] ?? null,
    suspendedHosts: await orm.$count(suspendedHosts),
    suspendedUrls: await orm.$count(optedOutUrls, eq(optedOutUrls.isSuspended, true)),
    unsentMails: await orm.$count(outbox, isNotNull(outbox.tryAt)),
    imap: await readState(db, "imap"),
    smtp: await readState(db, "smtp"),
  };
}
