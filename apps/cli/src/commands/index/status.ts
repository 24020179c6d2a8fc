import { resolve } from "node:path";
import { DAY, formatDuration, plural, visible } from "@mcp-trust/core";
import {
  describeJump,
  describeSetBack,
  describeWaits,
  HOLD_MS,
  type Status,
  statusOf,
} from "@mcp-trust/crawler";
import { type MailHealth, SAMPLE_SIZE } from "@mcp-trust/store";
import type { Settings } from "../../command-line/settings.ts";
import { count, type Line, printLines, tallyLines } from "../../formats/report-lines.ts";
import { currentOperation, withDatabase } from "../../wiring/crawler.ts";

function ago(time: string | Date): string {
  return `${formatDuration(Math.max(1000, Date.now() - new Date(time).getTime()))} ago`;
}

function dueText({ due, lateMs, nextDueInMs, inFlight, pausedHosts, pausedOperators }: Status): string {
  const next = nextDueInMs === null ? "" : `, the next in ${formatDuration(nextDueInMs)}`;
  const backlog = due > 0 ? `${count(due)}, the oldest ${formatDuration(lateMs)} late` : `0${next}`;
  const operators = pausedOperators > 0 ? ` and ${plural(pausedOperators, "whole operator")}` : "";
  return `${backlog}; ${inFlight} in flight; ${plural(pausedHosts, "host")}${operators} paused at their request`;
}

function roundText({ projectedMs, stretchMs, intervalMs, scheduled }: Status): string {
  if (projectedMs === null) return "not measured yet";
  const interval = formatDuration(intervalMs);
  const fit =
    stretchMs > 0
      ? `${formatDuration(stretchMs)} over the interval of ${interval}: rounds stretch, and what is new or changed lately goes first`
      : `within the interval of ${interval}`;
  return `${plural(scheduled, "endpoint")} take about ${formatDuration(projectedMs)}, ${fit}`;
}

function importText({ lastImport }: Status): string {
  const { finishedAt, wholeStartedAt, failure } = lastImport ?? {};
  const done =
    finishedAt && wholeStartedAt ? `${ago(finishedAt)} (last whole one ${ago(wholeStartedAt)})` : "never";
  return failure ? `${done}; a try ${ago(failure.at)} failed: ${visible(failure.message)}` : done;
}

function heldLines({ heldRemovals: { names, since } }: Status): Line[] {
  if (since === null) return [];
  const leftMs = Date.parse(since) + HOLD_MS - Date.now();
  const when = leftMs > 0 ? `in ${formatDuration(leftMs)}` : "at the next import";
  const absent = `${plural(names, "name")} absent from the registry, the first since ${ago(since)}`;
  return [["Held removals", `${absent}; removal starts ${when}, or on crawl --accept-removals`]];
}

const SET_BACK_SHOWN_MS = 7 * DAY;

function clockLines({ datedAhead, clock }: Status): Line[] {
  const isRecent = clock?.setBack && Date.now() - Date.parse(clock.setBack.at) < SET_BACK_SHOWN_MS;
  return [
    datedAhead > 0 &&
      `${plural(datedAhead, "attempt")} dated over one interval ahead, so the clock was wrong or is wrong now; they count as due`,
    clock && describeJump(clock),
    clock?.setBack && isRecent && `${ago(clock.setBack.at)}, ${describeSetBack(clock)}`,
  ].flatMap((text): Line[] => (text ? [["Clock", text]] : []));
}

function requestsText({ waiting, overCap, nextSuspensionAt }: Status["optOut"]): string {
  const inMs = nextSuspensionAt === null ? null : Date.parse(nextSuspensionAt) - Date.now();
  return [
    `${count(waiting)} waiting`,
    inMs !== null && inMs >= 0 && `the next suspension in ${formatDuration(inMs)}`,
    inMs !== null && inMs < 0 && `a suspension is ${formatDuration(-inMs)} late`,
    overCap > 0 && `${count(overCap)} past the daily cap, which need proof or optout approve`,
  ]
    .filter(Boolean)
    .join("; ");
}

function healthText({ workedAt, failure }: MailHealth): string {
  const worked = workedAt ? `last worked ${ago(workedAt)}` : "has never worked";
  return failure ? `failing since ${ago(failure.since)}: ${visible(failure.message)}; ${worked}` : worked;
}

function optOutLines({ optedOutHosts, optOut }: Status): Line[] {
  const { suspendedHosts, suspendedUrls, waiting, unsentMails, imap, smtp } = optOut;
  const suspended = `${plural(suspendedHosts, "host")} and ${plural(suspendedUrls, "single URL")}`;
  const lines: Line[] = [["Opted out", plural(optedOutHosts - suspendedHosts, "host")]];
  if (suspendedHosts + suspendedUrls > 0) lines.push(["Suspended", suspended]);
  if (waiting > 0) lines.push(["Requests", requestsText(optOut)]);
  if (imap) lines.push(["Mailbox", healthText(imap)]);
  if (smtp || unsentMails > 0)
    lines.push(["Mail out", `${count(unsentMails)} unsent; ${smtp ? healthText(smtp) : "needs --smtp-url"}`]);
  return lines;
}

export async function status(settings: Settings, { json }: { json?: boolean }): Promise<void> {
  const now = await withDatabase(settings, async (db) =>
    statusOf(db, await currentOperation(db, settings), settings.redisUrl),
  );
  if (json) return console.log(JSON.stringify({ schemaVersion: 1, ...now }, null, 2));
  const lines: Line[] = [
    ...tallyLines(now),
    ["Due", dueText(now)],
    ["Full round", roundText(now)],
    ["Probed", describeWaits(now.waits)],
    ["Last import", importText(now)],
    ...heldLines(now),
    ...clockLines(now),
    ...optOutLines(now),
  ];
  if (!now.hasIndex) {
    const place = settings.databaseUrl ? "the database that DATABASE_URL names" : resolve(settings.dataDir);
    lines.unshift(["No index", visible(`nothing has been crawled or restored in ${place}`)]);
  }
  if (now.queue)
    lines.push([
      "Queue",
      now.queue.depth === null ? "Redis does not answer" : plural(now.queue.depth, "job"),
    ]);
  if (now.sampleOnly)
    lines.push(["Limit", `${SAMPLE_SIZE} endpoints, until --contact or MCP_TRUST_CONTACT is set`]);
  for (const { worker, since, cause } of now.outages) {
    lines.push([
      "Our outage",
      visible(`${worker} lost the control URL ${ago(since)} (${cause}); no grade falls`),
    ]);
  }
  printLines(lines);
}
