import { pause, SECOND, UsageError } from "@mcp-trust/core";
import { keepCrawling, metricsOf, type Roles, statusOf } from "@mcp-trust/crawler";
import type { EgressOptions } from "@mcp-trust/egress";
import { catchUp, keepTending } from "@mcp-trust/optout";
import { indexLedger } from "@mcp-trust/preflight/index-ledger";
import { type Database, DatabaseUnreachable, openDatabase } from "@mcp-trust/store";
import { startLog } from "@mcp-trust/store/log";
import { createApp, healthApp, listen, rememberingOf } from "@mcp-trust/web";
import type { Logger } from "pino";
import type { Settings } from "../../command-line/settings.ts";
import { announceOperation, crawlerFor, currentOperation, QUERY_TIMEOUT_MS } from "../../wiring/crawler.ts";
import { createLog } from "../../wiring/log.ts";
import { preflightFor } from "../../wiring/preflight.ts";
import { keepSigning, logSettingsOf } from "../../wiring/signing.ts";
import { stopSignal, whenStopped } from "../../wiring/stop-signal.ts";
import { mailSettingsOf, optOutContextFor } from "../optout/context.ts";

export interface Parts extends Roles {
  web: boolean;
}

export interface RunHooks {
  trust?: EgressOptions["trust"];
  onReady?(siteUrl: string, db: Database, signal: AbortSignal): unknown;
}

const WAIT_FOR_GUESTS_MS = 2 * SECOND;

/** A service that starts before its Postgres waits for it. `run` is typed by a person, and says so at once. */
async function connect(
  settings: Settings,
  parts: Parts,
  log: Logger,
  signal: AbortSignal,
): Promise<Database | null> {
  const isAllInOne = parts.web && parts.worker;
  const queryTimeoutMs = parts.scheduler || parts.worker ? QUERY_TIMEOUT_MS : QUERY_TIMEOUT_MS / 3;
  for (let tries = 0; !signal.aborted; tries++) {
    try {
      return await openDatabase({ ...settings, exclusive: isAllInOne, queryTimeoutMs });
    } catch (error) {
      if (isAllInOne || !(error instanceof DatabaseUnreachable)) throw error;
      if (tries % 30 === 0) log.error(`${error.message}; waiting for it`);
      await pause(SECOND, signal);
    }
  }
  return null;
}

/** Runs the given parts of the index until the process is asked to stop. */
export async function run(settings: Settings, parts: Parts, hooks: RunHooks = {}): Promise<void> {
  if (!parts.web && !settings.databaseUrl) {
    throw new UsageError("scheduler and worker need DATABASE_URL; for the embedded database, use run");
  }
  const log = createLog(settings.logLevel);
  if (parts.scheduler) {
    const { smtpUrl, admin } = mailSettingsOf(settings);
    if (smtpUrl && !admin) log.warn("nobody is told of opt-out requests that wait: set --admin-mail");
  }
  const logSettings = logSettingsOf(settings);
  const signal = stopSignal();
  const { bind, port, metricsBind, metricsPort } = settings;
  const web = parts.web ? await listen(bind, port, "--port") : null;
  const metrics = metricsPort === null ? null : await listen(metricsBind, metricsPort, "--metrics-port");
  const db = await connect(settings, parts, log, signal);
  if (!db) return;
  try {
    if (parts.scheduler) await announceOperation(db, settings);
    if (parts.scheduler) await db.write((tx) => startLog(tx, logSettings));
    const operation = () => currentOperation(db, settings);
    const remember = rememberingOf(db);
    metrics?.serve(
      healthApp(db)
        .get("/metrics", async (c) =>
          c.text(metricsOf(await statusOf(db, await operation(), settings.redisUrl, remember))),
        )
        .onError((_error, c) => c.text("the database does not answer\n", 503)),
    );
    const preflight = preflightFor(settings, indexLedger(db, operation), operation, { trust: hooks.trust });
    web?.serve(
      createApp({ db, log, operation, preflightService: { preflight, proxies: settings.trustedProxy } }),
    );
    const url = web && `${web.url}/trust/`;
    log.info({ url, metricsUrl: metrics?.url }, url ? `serving ${url}` : "started");
    if (url) hooks.onReady?.(url, db, signal);

    if (parts.scheduler || parts.worker) {
      const crawler = crawlerFor(db, settings, log, signal);
      const optOuts = parts.scheduler && optOutContextFor(db, settings, log, signal);
      if (optOuts) await catchUp(optOuts);
      await db.unlessFailed(
        Promise.all([
          keepCrawling({ ...crawler, egress: { ...crawler.egress, trust: hooks.trust } }, parts),
          keepSigning(db, log, signal),
          optOuts && keepTending(optOuts),
        ]),
      );
    } else await db.unlessFailed(whenStopped(signal));
    log.info("stopped");
  } finally {
    web?.close();
    metrics?.close();
    await db.close(WAIT_FOR_GUESTS_MS);
  }
}
