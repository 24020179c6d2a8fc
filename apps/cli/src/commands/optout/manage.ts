import { normaliseUrl, parseHost, plural, UsageError, UserError, visible } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import * as optOut from "@mcp-trust/optout";
import { type Database, excludeHost, footprintOf, listOptOuts } from "@mcp-trust/store";
import { loadList, type OptOutRequest, openRequests, removeNote, saveList } from "@mcp-trust/store/optout";
import { type Consent, confirm } from "../../command-line/confirm.ts";
import type { Settings } from "../../command-line/settings.ts";
import { withDatabase } from "../../wiring/crawler.ts";
import { listLine, readListFile } from "./list-file.ts";

const EXPORT_AGAIN = "Export again to clear a static site.";

function subjectOf(target: string): optOut.RulingTarget {
  const host = parseHost(target);
  if (host === null) throw new UsageError(`"${target}" is neither a host name nor an http(s) URL`);
  const text = target.trim();
  return { host, url: text.includes("://") ? text : /\/./.test(text) ? `https://${text}` : null };
}

async function describeData(db: Database, host: string): Promise<string> {
  const { endpoints, rounds, events, agentCards } = await footprintOf(db, host);
  const reports = plural(endpoints, "endpoint report");
  return `${reports}, ${plural(rounds, "measurement")}, ${plural(events, "event")} and ${plural(agentCards, "agent card")}`;
}

async function excludeWhole(db: Database, host: string, consent: Consent, exclude: () => Promise<unknown>) {
  const held = await describeData(db, host);
  await confirm(`This excludes all of ${host} and deletes ${held} for good`, consent);
  await exclude();
  console.log(`${host} is excluded. Deleted ${held}. ${EXPORT_AGAIN}`);
}

export async function add(settings: Settings, targets: string[], consent: Consent): Promise<void> {
  const hosts = new Set(targets.map((target) => subjectOf(target).host));
  await withDatabase(settings, async (db) => {
    for (const host of hosts)
      await excludeWhole(db, host, consent, () => db.write((tx) => excludeHost(tx, host)));
  });
}

export async function remove(settings: Settings, targets: string[]): Promise<void> {
  const subjects = targets.map(subjectOf);
  await withDatabase(settings, async (db) => {
    for (const subject of subjects) {
      const { host, url } = subject;
      if (!(await db.write((tx) => optOut.letBackIn(tx, subject))))
        throw new UserError(`${url ?? host} is not on the opt-out list`);
      console.log(
        `${url ?? host} is let in again. What was deleted comes back with the next import, with no history.`,
      );
    }
  });
}

export async function takeNoteDown(settings: Settings, url: string): Promise<void> {
  const id = endpointIdOf(normaliseUrl(url).normalised);
  if (!(await withDatabase(settings, (db) => db.write((tx) => removeNote(tx, id)))))
    throw new UserError(`the report of ${visible(url)} has no note`);
  console.log(`The note is removed. ${EXPORT_AGAIN}`);
}

function urlsOf(requests: OptOutRequest[]): string[] {
  return [...new Set(requests.flatMap(({ urls }) => urls.map(({ url }) => visible(url))))];
}

export async function approve(settings: Settings, target: string, consent: Consent): Promise<void> {
  const subject = subjectOf(target);
  await withDatabase(settings, async (db) => {
    const { requests, isWholeHost } = await optOut.openCaseFor(db, subject);
    const carryOut = () => db.write((tx) => optOut.approve(tx, subject));
    if (isWholeHost) return excludeWhole(db, subject.host, consent, carryOut);
    const urls = urlsOf(requests).join(", ");
    await confirm(`This excludes ${urls} and deletes the data for good`, consent);
    await carryOut();
    console.log(`Excluded and deleted ${urls}. The rest of ${subject.host} stays. ${EXPORT_AGAIN}`);
  });
}

export async function reject(settings: Settings, target: string): Promise<void> {
  const subject = subjectOf(target);
  const { requests } = await withDatabase(settings, (db) => db.write((tx) => optOut.reject(tx, subject)));
  const undone = requests.some(({ status }) => status === "suspended") ? " Its suspension is lifted." : "";
  console.log(`Rejected ${plural(requests.length, "request")} for ${subject.host}.${undone}`);
}

const ASKS = { out: "opt-out", in: "opt-in", note: "a note", retry: "lifting the back-off" };

function requestLines(request: OptOutRequest): string[] {
  const { host, direction, reach, sender, receivedAt, token } = request;
  const source = reach === "form" ? "by the form" : `from ${sender ?? "nobody we can answer"}`;
  return [
    `# Request: ${host}, ${ASKS[direction]} ${source}, received ${optOut.moment(receivedAt)}`,
    ...[...urlsOf(reach === "urls" ? [request] : []), optOut.outlookOf(request), token].map(
      (line) => `#   ${line}`,
    ),
  ];
}

export async function list(settings: Settings): Promise<void> {
  const { entries, hosts, requests } = await withDatabase(settings, (db) =>
    db.snapshot(async (tx) => ({
      entries: await saveList(tx),
      hosts: await listOptOuts(tx),
      requests: await openRequests(tx),
    })),
  );
  const addedAt = new Map(hosts.map(({ host, addedAt }) => [host, addedAt.toISOString().slice(0, 10)]));
  for (const entry of entries) {
    const since = process.stdout.isTTY && !entry.url ? `  # since ${addedAt.get(entry.host)}` : "";
    console.log(listLine(entry) + since);
  }
  if (entries.length === 0 && process.stdout.isTTY) console.log("# No host has opted out.");
  for (const request of requests) console.log(requestLines(request).join("\n"));
}

export async function load(settings: Settings, file: string, consent: Consent): Promise<void> {
  const entries = await readListFile(file);
  const excluded = entries.filter(({ isSuspended }) => !isSuspended);
  const hosts = excluded.filter(({ url }) => url === null).length;
  const what = `${plural(hosts, "host")} and ${plural(excluded.length - hosts, "single URL")}`;
  await confirm(`This excludes ${what} and deletes their data for good`, consent);
  await withDatabase(settings, (db) => db.write((tx) => loadList(tx, entries, new Date())));
  console.log(`Excluded ${what}, and kept ${plural(entries.length - excluded.length, "suspension")}.`);
}
