import { normaliseUrl, UserError } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import { excludeHost, type Queries } from "@mcp-trust/store";
import {
  dropRequests,
  knownOnHost,
  type OptOutRequest,
  openRequests,
  readmit,
  updateRequests,
} from "@mcp-trust/store/optout";
import { isShared } from "../proof/reach.ts";
import { endpointsAt } from "../reading/targets.ts";
import { eraseFor } from "./deadlines.ts";

/** What the administrator typed. */
export interface RulingTarget {
  host: string;
  /** Null for a bare host. */
  url: string | null;
}

/** The open requests that a ruling settles. A URL on a shared host means only those that name it. */
interface OpenCase {
  requests: OptOutRequest[];
  isWholeHost: boolean;
}

export async function openCaseFor(db: Queries, { host, url }: RulingTarget): Promise<OpenCase> {
  const listed = await knownOnHost(db, host);
  const open = await openRequests(db, host);
  const isWholeHost = url === null || !(isShared(listed) || open.some(({ reach }) => reach === "urls"));
  const ids = endpointsAt(url ?? host, listed).map(({ id }) => id);
  const requests = open.filter(({ urls }) => isWholeHost || urls.some(({ id }) => ids.includes(id)));
  if (requests.length === 0) throw new UserError(`no open request names ${url ?? host}: see optout list`);
  return { requests, isWholeHost };
}

/** The administrator's word counts as proof. */
export async function approve(tx: Queries, subject: RulingTarget): Promise<void> {
  const openCase = await openCaseFor(tx, subject);
  const requests = openCase.requests.filter(({ direction }) => direction === "out");
  if (requests.length === 0)
    throw new UserError(`no request for ${subject.host} asks to leave; to let it back in, use optout remove`);
  if (openCase.isWholeHost) {
    await updateRequests(tx, requests, { status: "proven" });
    await excludeHost(tx, subject.host);
  } else {
    for (const request of requests) await eraseFor(tx, { ...request, reach: "urls" });
    // One of them may have suspended the whole host before it became shared.
    await dropRequests(tx, subject.host, requests, "erased");
  }
}

export async function reject(tx: Queries, subject: RulingTarget): Promise<OpenCase> {
  const openCase = await openCaseFor(tx, subject);
  await dropRequests(tx, subject.host, openCase.requests, "rejected");
  return openCase;
}

/** False when it was not out. */
export function letBackIn(tx: Queries, { host, url }: RulingTarget): Promise<boolean> {
  return readmit(tx, host, url === null ? [] : [endpointIdOf(normaliseUrl(url).normalised)]);
}
