import { formatDuration, messageOf, plural, UserError } from "@mcp-trust/core";
import { crawlOnce, describeScopeChange, scopeChange } from "@mcp-trust/crawler";
import { tendAround } from "@mcp-trust/optout";
import { backlog, openDatabase, type Pace, tally } from "@mcp-trust/store";
import { signLog, startLog } from "@mcp-trust/store/log";
import { type Consent, confirm } from "../../command-line/confirm.ts";
import type { Settings } from "../../command-line/settings.ts";
import { showProgress } from "../../formats/progress.ts";
import { count, type Line, printLines, tallyLines } from "../../formats/report-lines.ts";
import { announceOperation, crawlerFor, QUERY_TIMEOUT_MS } from "../../wiring/crawler.ts";
import { createLog } from "../../wiring/log.ts";
import { keepSigning, logSettingsOf } from "../../wiring/signing.ts";
import { stopSignal } from "../../wiring/stop-signal.ts";
import { mailSettingsOf, optOutContextFor } from "../optout/context.ts";

interface CrawlFlags extends Consent {
  acceptRemovals?: boolean;
}

export async function crawl(settings: Settings, flags: CrawlFlags): Promise<void> {
  mailSettingsOf(settings);
  const logSettings = logSettingsOf(settings);
  const log = createLog(settings.logLevel);
  const signal = stopSignal();
  const db = await openDatabase({ ...settings, exclusive: true, queryTimeoutMs: QUERY_TIMEOUT_MS });
  const finished = new AbortController();
  try {
    const crawler = crawlerFor(db, settings, log, signal);
    const change = await scopeChange(crawler);
    if (change.leaving > 0) await confirm(`${describeScopeChange(change)}; their reports stay`, flags);
    const startedAt = Date.now();
    await announceOperation(db, settings);
    await db.write((tx) => startLog(tx, logSettings));
    const signing = keepSigning(db, log, finished.signal);
    const pace: Pace = { ...crawler.settings, asOf: null };
    let shown = Promise.resolve();
    const options: Parameters<typeof crawlOnce>[1] = {
      acceptsRemovals: flags.acceptRemovals,
      onStart({ asOf, isImporting }) {
        pace.asOf = asOf;
        const read = async () => {
          const { attempted, due } = await backlog(db, pace);
          return { done: attempted, left: due, isGrowing: isImporting() };
        };
        shown = showProgress(read, log, finished.signal);
      },
    };
    const failures = await db.unlessFailed(
      tendAround(optOutContextFor(db, settings, log, signal), () => crawlOnce(crawler, options)),
    );
    finished.abort();
    await Promise.all([shown, signing]);
    await signLog(db, signal).catch((error: unknown) => signal.aborted || failures.push(messageOf(error)));

    const [totals, { attempted, due }] = [await tally(db), await backlog(db, pace)];
    const tookMs = Date.now() - startedAt;
    const lines: Line[] = [["Probed", `${plural(attempted, "endpoint")} in ${formatDuration(tookMs)}`]];
    if (due > 0) lines.push(["Still due", `${count(due)}, for the next crawl`]);
    if (process.stdout.isTTY) printLines([...lines, ...tallyLines(totals)]);
    else console.log(JSON.stringify({ msg: "summary", probed: attempted, stillDue: due, tookMs, ...totals }));

    if (failures.length === 0) return;
    if (process.stderr.isTTY) throw new UserError(failures.join("; "));
    for (const failure of failures) log.error(failure);
    process.exitCode = 1;
  } finally {
    finished.abort();
    await db.close(signal.aborted ? 0 : undefined);
  }
}
