import { formatDuration, plural, visible } from "@mcp-trust/core";
import { type Status, statusOf } from "@mcp-trust/crawler";
import { SAMPLE_SIZE } from "@mcp-trust/store";
import { count, type Line, printLines, tallyLines } from "../report-lines.ts";
import type { Settings } from "../settings.ts";
import { currentOperation, withDatabase } from "../wiring.ts";

function ago(time: string | Date): string {
  return `${formatDuration(Math.max(1000, Date.now() - new Date(time).getTime()))} ago`;
}

function dueText({ due, lateMs, nextDueInMs, inFlight, pausedHosts }: Status): string {
  const next = nextDueInMs === null ? "" : `, the next in ${formatDuration(nextDueInMs)}`;
  const backlog = due > 0 ? `${count(due)}, the oldest ${formatDuration(lateMs)} late` : `0${next}`;
  return `${backlog}; ${inFlight} in flight; ${plural(pausedHosts, "host")} paused at their request`;
}

function roundText({ projectedMs, stretchMs, intervalMs, scheduled }: Status): string {
  if (projectedMs === null) return "not measured yet";
  const interval = formatDuration(intervalMs);
  const fit =
    stretchMs > 0
      ? `${formatDuration(stretchMs)} over the interval of ${interval}: rounds stretch, oldest first`
      : `within the interval of ${interval}`;
  return `${plural(scheduled, "endpoint")} take about ${formatDuration(projectedMs)}, ${fit}`;
}

function importText({ lastImport }: Status): string {
  const { finishedAt, wholeStartedAt, failure } = lastImport ?? {};
  const done =
    finishedAt && wholeStartedAt ? `${ago(finishedAt)} (last whole one ${ago(wholeStartedAt)})` : "never";
  return failure ? `${done}; a try ${ago(failure.at)} failed: ${visible(failure.message)}` : done;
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
    ["Last import", importText(now)],
    ["Opted out", plural(now.optedOutHosts, "host")],
  ];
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
