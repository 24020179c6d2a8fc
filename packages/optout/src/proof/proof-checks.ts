import { excludeHost, type Queries } from "@mcp-trust/store";
import {
  hostDueALook,
  isExcluded,
  type OptOutRequest,
  openRequests,
  readmit,
  updateRequests,
} from "@mcp-trust/store/optout";
import { later, type OptOutContext } from "../context.ts";
import { LOOK_GAP_MS } from "../limits.ts";
import { findProven, type Look } from "./proof.ts";

const LOOKS_AT_ONCE = 4;
const ORIGINS_PER_LOOK = 3;

/** Often at first, while somebody is likely to be at work on it. */
function nextLookAt({ receivedAt }: OptOutRequest, now: Date): Date {
  const ageMs = now.getTime() - receivedAt.getTime();
  return later(now, Math.min(LOOK_GAP_MS.longest, Math.max(LOOK_GAP_MS.shortest, ageMs / 4)));
}

/** One look serves all of a host's requests, so that more of them bring it no more traffic. */
async function claimLook(tx: Queries, now: Date): Promise<Look | null> {
  const host = await hostDueALook(tx, now);
  if (host === undefined) return null;
  const requests = await openRequests(tx, host);
  for (const request of requests) {
    await updateRequests(tx, [request], {
      lookAt: nextLookAt(request, now),
      lookedAt: now,
      isLookAsked: false,
    });
  }
  // A host that has left is sent nothing unless somebody says that the file is there.
  const asked = requests.filter(({ isLookAsked }) => isLookAsked);
  const fetchedFor = (await isExcluded(tx, host)) ? asked : [...asked, ...requests];
  const origins = [...new Set(fetchedFor.map(({ origin }) => origin))].slice(0, ORIGINS_PER_LOOK);
  return { host, requests, origins };
}

/** Where tokens for both directions are published, the later request stands. */
async function grant(tx: Queries, host: string, found: OptOutRequest[]): Promise<OptOutRequest | undefined> {
  const proven = (await openRequests(tx, host)).filter(({ id }) => found.some((one) => one.id === id));
  const latest = proven.at(-1);
  const agreeing = proven.filter(({ direction }) => direction === latest?.direction);
  await updateRequests(tx, proven, { status: "rejected" });
  await updateRequests(tx, agreeing, { status: "proven" });
  if (latest?.direction === "out") await excludeHost(tx, host);
  for (const { urls } of latest?.direction === "in" ? agreeing : []) {
    await readmit(
      tx,
      host,
      urls.map(({ id }) => id),
    );
  }
  return latest;
}

async function lookWhileDue(context: OptOutContext): Promise<void> {
  const { db, log, signal } = context;
  while (!signal.aborted && (await hostDueALook(db, context.now()))) {
    const look = await db.write((tx) => claimLook(tx, context.now()));
    if (!look) return;
    const found = await findProven(context, look);
    const granted = found.length > 0 && (await db.write((tx) => grant(tx, look.host, found)));
    if (granted) log.info({ requestId: granted.id }, `an opt-${granted.direction} was proven`);
  }
}

/** Looks for the tokens of every host that is due a look, and acts on those it finds. */
export async function lookForProofs(context: OptOutContext): Promise<void> {
  await Promise.all(Array.from({ length: LOOKS_AT_ONCE }, () => lookWhileDue(context)));
}
