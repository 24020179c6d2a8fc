import { excludeHost, type Queries } from "@mcp-trust/store";
import {
  hasReport,
  hostDueALook,
  isExcluded,
  knownOnHost,
  liftBackOff,
  type OptOutRequest,
  openRequests,
  putNote,
  readmit,
  updateRequests,
} from "@mcp-trust/store/optout";
import { later, type OptOutContext } from "../context.ts";
import { LOOK_GAP_MS } from "../limits.ts";
import { type Findings, findProven, type Look } from "./proof.ts";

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
      lookResult: null,
      isLookAsked: false,
    });
  }
  // A host that has left is sent nothing unless somebody says that the file is there.
  const asked = requests.filter(({ isLookAsked }) => isLookAsked);
  const fetchedFor = (await isExcluded(tx, host)) ? asked : [...asked, ...requests];
  const origins = [...new Set(fetchedFor.map(({ origin }) => origin))].slice(0, ORIGINS_PER_LOOK);
  return { host, requests, origins };
}

async function noteMisses(tx: Queries, { host, requests }: Look, findings: Findings): Promise<void> {
  // Only an excluded host is not asked for its file, so we say no more of any other that is not listed.
  const isListed = (await knownOnHost(tx, host)).length > 0;
  for (const request of requests) {
    const file = isListed || request.isLookAsked ? findings.fileMisses.get(request.origin) : undefined;
    const lookResult = `${findings.recordMiss} ${file ?? "To have the file checked, press “Look now”."}`;
    await updateRequests(tx, [request], { lookResult });
  }
}

async function grantForReport(tx: Queries, request: OptOutRequest, now: Date): Promise<void> {
  const endpointId = request.urls[0]?.id ?? "";
  if (!(await hasReport(tx, endpointId))) {
    const lookResult = "The token was found, but the report is not published at present.";
    return updateRequests(tx, [request], { lookResult });
  }
  await updateRequests(tx, [request], { status: "proven" });
  if (request.direction === "retry") await liftBackOff(tx, request.host);
  else await putNote(tx, { endpointId, text: request.note ?? "", provenAt: now });
}

/** Where tokens for both directions are published, the later request stands. */
async function grantListing(tx: Queries, host: string, proven: OptOutRequest[]): Promise<void> {
  const latest = proven.at(-1);
  const agreeing = proven.filter(({ direction }) => direction === latest?.direction);
  await updateRequests(tx, proven, { status: latest?.direction === "in" ? "relisted" : "rejected" });
  await updateRequests(tx, agreeing, { status: "proven" });
  if (latest?.direction === "out") await excludeHost(tx, host);
  for (const { urls } of latest?.direction === "in" ? agreeing : []) {
    await readmit(
      tx,
      host,
      urls.map(({ id }) => id),
    );
  }
}

/** Gives the requests whose token was found while they were still open. */
async function settle(tx: Queries, look: Look, findings: Findings, now: Date): Promise<OptOutRequest[]> {
  await noteMisses(tx, look, findings);
  const proven = (await openRequests(tx, look.host)).filter(({ id }) =>
    findings.proven.some((one) => one.id === id),
  );
  const isForListing = ({ direction }: OptOutRequest): boolean => direction === "out" || direction === "in";
  for (const request of proven.filter((one) => !isForListing(one))) await grantForReport(tx, request, now);
  await grantListing(tx, look.host, proven.filter(isForListing));
  return proven;
}

async function lookWhileDue(context: OptOutContext): Promise<void> {
  const { db, log, signal } = context;
  while (!signal.aborted && (await hostDueALook(db, context.now()))) {
    const look = await db.write((tx) => claimLook(tx, context.now()));
    if (!look) return;
    const findings = await findProven(context, look);
    // A look that our own shutdown cut short says nothing about the host.
    if (signal.aborted && findings.proven.length === 0) return;
    const proven = await db.write((tx) => settle(tx, look, findings, context.now()));
    for (const { id, direction } of proven) log.info({ requestId: id, direction }, "a request was proven");
  }
}

/** Looks for the tokens of every host that is due a look, and acts on those it finds. */
export async function lookForProofs(context: OptOutContext): Promise<void> {
  await Promise.all(Array.from({ length: LOOKS_AT_ONCE }, () => lookWhileDue(context)));
}
