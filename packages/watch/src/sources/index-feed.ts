import { asObject, DAY, type Json, messageOf } from "@mcp-trust/core";
import { compareWithPin, examine, type LockEntry } from "@mcp-trust/engine";
import { savedReport } from "@mcp-trust/engine/saved-report";
import { countsAs, isAtLeast, type Severity } from "@mcp-trust/judge";
import { type About, type Notice, noticeOf } from "../notice.ts";
import type { WatchState } from "../state.ts";
import { IndexClient, type IndexEvent } from "./index-client.ts";
import { followLog, type LogOptions } from "./index-log.ts";
import { followOwnOutage, LOOKS_TO_DOWN } from "./looks.ts";

/** A server whose events are wanted. It need not be pinned. */
export interface Followed extends About {
  id: string;
  pin?: LockEntry;
  command?: string;
}

export interface FeedOptions extends LogOptions {
  floor: Severity;
}

/** An export that is no longer renewed would look like servers that never change. */
const STALE_MS = 7 * DAY;

/** The team may have accepted a change before the index saw it. */
function leadsToPin({ kind, newHash, newMetadataHash }: IndexEvent, pin: LockEntry | undefined): boolean {
  if (!pin || !newHash) return false;
  if (kind === "metadata") return newHash === pin.metadataHash;
  return (
    kind === "tools" &&
    newHash === pin.toolsHash &&
    (!newMetadataHash || newMetadataHash === pin.metadataHash)
  );
}

function noticeFor(event: IndexEvent, server: Followed, floor: Severity): Notice[] {
  const { kind, severity, sentence } = event;
  if (kind === "availability")
    return [noticeOf(severity === "additive" ? "recovered" : "down", server, { severity, sentence })];
  // A grade moves as an effect of other events.
  if (kind === "grade" || leadsToPin(event, server.pin) || !isAtLeast(severity, floor)) return [];
  const { command } = server;
  return [noticeOf("changed", server, { severity, sentence, changes: event.changes ?? [], command })];
}

/** What happened before we followed a server shows in its report. Null when the index has not probed it. */
async function noticesFromReport(report: Json | undefined, server: Followed, options: FeedOptions) {
  const target = report && savedReport(asObject(report), { path: "", lineOf: () => 1 });
  if (!target || !("subject" in target) || target.subject.kind !== "report") return null;
  const measurement = await examine(target.subject, options);
  const counted = target.subject.report.history.flatMap(({ state }) => countsAs(state) ?? []);
  if (counted.length >= LOOKS_TO_DOWN && !counted.slice(-LOOKS_TO_DOWN).includes("success"))
    return [noticeOf("down", server, { severity: "breaking", sentence: measurement.verdict.reason })];
  const { severity, changes = [] } = server.pin ? compareWithPin(server.pin, measurement) : {};
  if (!severity || !isAtLeast(severity, options.floor)) return [];
  const sentence = changes[0]?.sentence ?? "";
  return [noticeOf("changed", server, { severity, sentence, changes, command: server.command })];
}

type Place = NonNullable<WatchState["feed"]>;

/** The new events about known servers, oldest first, and our place after them. */
async function readFeed(client: IndexClient, url: string, was: Place | undefined) {
  let first = await client.firstPage(was?.id);
  // After a restore, ids may repeat. Only the time then tells what is new.
  const wasRestored = was && was.epoch !== first.epoch;
  if (wasRestored) first = await client.firstPage();
  if (Date.now() - Date.parse(first.generatedAt) > STALE_MS)
    throw new Error(`its feed was last written on ${first.generatedAt.slice(0, 10)}`);
  const place: Place = { url, id: 0, at: new Date(0).toISOString(), known: [], ...was, epoch: first.epoch };
  if (wasRestored) place.id = 0;
  const pass = ({ id, at }: IndexEvent): void => {
    if (id > place.id) Object.assign(place, { id, at });
  };
  first.events.forEach(pass);

  const wanted = new Map<number, IndexEvent>();
  const known = new Set<string | null | undefined>(place.known);
  const isNew = ({ id, at }: IndexEvent): boolean =>
    was !== undefined && (wasRestored ? at > was.at : id > was.id);
  for await (const event of client.newEvents(first, isNew)) {
    pass(event);
    if (known.has(event.endpointId) || known.has(event.oldEndpointId)) wanted.set(event.id, event);
  }
  return { place, events: [...wanted.values()].sort((a, b) => a.id - b.id) };
}

async function readIndex(client: IndexClient, state: WatchState, servers: Followed[], options: FeedOptions) {
  const url = options.index.origin + options.index.pathname;
  const { place, events } = await readFeed(client, url, state.feed?.url === url ? state.feed : undefined);
  const notices = events.flatMap((event) =>
    servers
      .filter(({ id }) => place.known.includes(id) && [event.endpointId, event.oldEndpointId].includes(id))
      .flatMap((server) => noticeFor(event, server, options.floor)),
  );
  const known: string[] = [];
  for (const server of servers) {
    const { id, name, pin } = server;
    const news = place.known.includes(id)
      ? []
      : await noticesFromReport(await client.report(id), server, options);
    if (news) known.push(id);
    else options.warn(`${name}: the index has no report on it, so it is not watched.`);
    if (news && pin?.signedIn)
      options.warn(`${name}: the index never signs in, so its tools are not watched.`);
    notices.push(...(news ?? []));
  }
  if (known.length === 0) throw new Error("it has a report on none of these servers");
  const log = await followLog(
    state,
    url,
    events.map(({ published }) => published),
    options,
  );
  state.feed = { ...place, known };
  return { notices: [...log.notices, ...notices], failure: log.failure };
}

/** Brings the state up to date with an index, and gives the notices that are due. No server is contacted. */
export async function followIndex(
  state: WatchState,
  servers: Followed[],
  options: FeedOptions,
): Promise<Notice[]> {
  const client = new IndexClient(options.index, options);
  try {
    const { notices, failure } = await readIndex(client, state, servers, options);
    return [...followOwnOutage(state, failure), ...notices];
  } catch (error) {
    const failure = `The index at ${options.index.host} cannot be followed: ${messageOf(error)}.`;
    options.warn(failure);
    return followOwnOutage(state, failure);
  } finally {
    client.close();
  }
}
