import { DAY } from "@mcp-trust/core";
import type { Queries } from "@mcp-trust/store";
import { mailsSince, openRequests, openRequestsFrom, queueMail, type Reach } from "@mcp-trust/store/optout";
import { later, type OptOutContext } from "../context.ts";
import { complaintLetter, type Stay } from "../letters/stays.ts";
import { COMPLAINTS_PER_DAY } from "../limits.ts";
import { isShared, reachOf } from "../proof/reach.ts";
import type { NamedHost } from "../reading/targets.ts";

export interface LeavingHost extends NamedHost {
  reach: Reach;
}

function names({ named }: NamedHost, endpointId: string): boolean {
  return named.some(({ id }) => id === endpointId);
}

/** A host that is to stay does not leave because the mail also links its docs, or its report. */
export function unlessKept(mentioned: NamedHost, staying: NamedHost[], told: NamedHost[]): NamedHost[] {
  const kept = staying.find(({ host }) => host === mentioned.host);
  if (!kept) return [mentioned];
  const ordered = told.find(({ host }) => host === mentioned.host);
  if (ordered) return [ordered];
  const named = kept.named.length > 0 ? mentioned.named.filter(({ id }) => !names(kept, id)) : [];
  return named.length > 0 ? [{ ...mentioned, named }] : [];
}

/** A host of which some endpoints are to stay leaves by URL: those named, or else all the others. */
export function sparing(leaving: NamedHost, staying: NamedHost[]): LeavingHost {
  const { host, listed } = leaving;
  const kept = staying.find((one) => one.host === host);
  const others = kept && !isShared(listed) ? listed.filter(({ id }) => !names(kept, id)) : [];
  const named = leaving.named.length > 0 ? leaving.named : others;
  const isPartial = kept && named.length > 0 && named.length < listed.length;
  return { ...leaving, named, reach: isPartial ? "urls" : reachOf(listed, named) };
}

/** Where a mail asks both for the same server, leaving wins. */
export function isSpared(staying: NamedHost, leaving: LeavingHost[]): boolean {
  const same = leaving.find(({ host }) => host === staying.host);
  return !same || (same.reach !== "host" && !same.named.some(({ id }) => names(staying, id)));
}

/** The listed hosts that a mail asks to keep, with the requests that are open for them all the same. */
export async function staysOf(tx: Queries, hosts: NamedHost[], sender: string | null): Promise<Stay[]> {
  const listed = hosts.filter((one) => one.listed.length > 0);
  // "Please cancel" names no host, and means the sender's own requests.
  const own = listed.length === 0 && sender !== null ? await openRequestsFrom(tx, sender) : [];
  const implied = own.filter(({ reach }) => reach !== "unlisted").map(({ host }) => host);
  const stays: Stay[] = [];
  for (const host of new Set([...listed.map((one) => one.host), ...implied])) {
    const named = listed.find((one) => one.host === host)?.named ?? [];
    const earlier = (await openRequests(tx, host)).filter(
      ({ reach, urls }) =>
        reach === "host" ||
        (reach === "urls" &&
          (named.length === 0 || urls.some((url) => named.some(({ id }) => id === url.id)))),
    );
    const ownKey = earlier.find((request) => sender !== null && request.sender === sender)?.pageKey ?? null;
    const isHeldByOthers = earlier.some((request) => sender === null || request.sender !== sender);
    stays.push({ host, urls: named.map(({ url }) => url), ownKey, isHeldByOthers });
  }
  return stays;
}

/** A complaint needs a person to read it. */
export async function tellAdminOfStays(
  context: OptOutContext,
  tx: Queries,
  stays: Stay[],
  sender: string | null,
): Promise<void> {
  const [{ admin }, now] = [context.mail, context.now()];
  if (admin === null || (await mailsSince(tx, ["complaint"], later(now, -DAY))) >= COMPLAINTS_PER_DAY) return;
  await queueMail(tx, { kind: "complaint", recipient: admin, ...complaintLetter(stays, sender) }, now);
}
