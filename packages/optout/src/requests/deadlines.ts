import { DAY, messageOf, UserError } from "@mcp-trust/core";
import { believedTime, excludeHost, isOptedOut, type Queries } from "@mcp-trust/store";
import {
  ARCHIVE_MS,
  excludeUrl,
  knownOnHost,
  type OptOutRequest,
  optedOutAmong,
  overdueRequests,
  suspendHost,
  suspendUrl,
  suspensionsSince,
  updateRequests,
} from "@mcp-trust/store/optout";
import { later, type OptOutContext } from "../context.ts";
import { queueNotice } from "../letters/notices.ts";
import { PROOF_PATIENCE_MS } from "../limits.ts";
import { reachOf } from "../proof/reach.ts";

/** What is already out costs nothing. */
async function costOf(tx: Queries, { host, reach, urls }: OptOutRequest): Promise<number> {
  if (reach === "host") return Number(!(await isOptedOut(tx, host)));
  const ids = urls.map(({ id }) => id);
  return ids.length - (await optedOutAmong(tx, ids)).size;
}

async function waitForProof(tx: Queries, request: OptOutRequest, reach: "shared" | "over_cap", now: Date) {
  const changes = { reach, dueAt: later(now, PROOF_PATIENCE_MS), isAdminTold: false };
  await updateRequests(tx, [request], changes);
  await queueNotice(tx, { ...request, ...changes }, now);
}

async function suspend(context: OptOutContext, tx: Queries, asked: OptOutRequest, now: Date): Promise<void> {
  const { host, urls } = asked;
  // Other publishers may have come to the host since the mail did.
  const reachNow = reachOf(await knownOnHost(tx, host), urls);
  if (reachNow === "shared") return waitForProof(tx, asked, "shared", now);
  const reach = reachNow === "urls" ? reachNow : asked.reach;
  const cost = await costOf(tx, { ...asked, reach });
  if (cost > 0 && cost + (await suspensionsSince(tx, later(now, -DAY))) > context.dailyCap) {
    context.log.error(
      { requestId: asked.id },
      "the daily cap on suspensions is reached: a request waits for proof",
    );
    return waitForProof(tx, asked, "over_cap", now);
  }
  const times = { suspendedAt: now, dueAt: later(now, ARCHIVE_MS) };
  await updateRequests(tx, [asked], { status: "suspended", reach, cost, ...times });
  if (reach === "host") await suspendHost(tx, host);
  else for (const url of urls) await suspendUrl(tx, host, url);
  context.log.info({ requestId: asked.id }, "an unproven opt-out was suspended");
}

/** Makes final what a request asks for, as far as it reaches without proof. */
export async function eraseFor(tx: Queries, request: OptOutRequest): Promise<void> {
  await updateRequests(tx, [request], { status: "erased", reach: request.reach });
  if (request.reach === "host") await excludeHost(tx, request.host);
  else for (const url of request.urls) await excludeUrl(tx, request.host, url);
}

async function advance(context: OptOutContext, tx: Queries, id: string): Promise<void> {
  const now = context.now();
  // Read again under the lock: another scheduler may have got here first.
  const [request] = await overdueRequests(tx, now, id);
  if (!request) return;
  const isSuspended = request.status === "suspended";
  if (!isSuspended && (request.reach === "host" || request.reach === "urls"))
    return suspend(context, tx, request, now);
  // The rest cannot be undone, so a clock that has just jumped ahead does not decide it.
  if (request.dueAt > (await believedTime(tx, now))) return;
  if (isSuspended) await eraseFor(tx, request);
  else await updateRequests(tx, [request], { status: "expired" });
}

/** Suspends, erases or expires each request whose time has come. One that fails holds up no other. */
export async function keepDeadlines(context: OptOutContext): Promise<void> {
  const { db, signal } = context;
  const errors: unknown[] = [];
  for (const { id } of await overdueRequests(db, context.now())) {
    if (signal.aborted) return;
    await db.write((tx) => advance(context, tx, id)).catch((error: unknown) => errors.push(error));
  }
  if (errors.length > 0)
    throw new UserError(`an opt-out deadline could not be kept: ${messageOf(errors[0])}`);
}
