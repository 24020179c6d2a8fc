import { resolve } from "node:path";
import { type Crawler, isRegistryUrl } from "@mcp-trust/crawler";
import { holdsNoPublicAddress, proxyFrom } from "@mcp-trust/egress";
import { OFFICIAL_REGISTRY, serversUrl } from "@mcp-trust/sources";
import {
  type Database,
  type Operation,
  openDatabase,
  readState,
  SAMPLE_SIZE,
  Upkeep,
  writeState,
} from "@mcp-trust/store";
import type { Logger } from "pino";
import type { Settings } from "../command-line/settings.ts";
import { osvOf } from "../lookups/osv.ts";
import { directEgress } from "./probe-options.ts";

export const QUERY_TIMEOUT_MS = 15_000;

export async function withDatabase<Result>(
  settings: Settings,
  work: (db: Database) => Promise<Result>,
): Promise<Result> {
  const db = await openDatabase(settings);
  try {
    return await work(db);
  } finally {
    await db.close();
  }
}

function operationOf(settings: Settings): Operation {
  const { intervalMs, hostSpacingMs, concurrency, publicUrl, contact, disputeUrl, dataLicence } = settings;
  const sampleOnly = contact === null && !holdsNoPublicAddress(settings.onlyNet);
  return { intervalMs, hostSpacingMs, concurrency, publicUrl, contact, disputeUrl, dataLicence, sampleOnly };
}

/** For commands that only read: what they were not told, they take from the index's last scheduler. */
export async function currentOperation(db: Database, settings: Settings): Promise<Operation> {
  const ours = operationOf(settings);
  const stored = await readState(db, "operation");
  if (!stored) return ours;
  const pick = <Name extends keyof Operation & keyof Settings>(name: Name): Operation[Name] =>
    (settings.given.has(name) ? ours : stored)[name];
  return {
    // An interval of zero was meant for one crawl.
    intervalMs: stored.intervalMs === 0 ? ours.intervalMs : pick("intervalMs"),
    hostSpacingMs: pick("hostSpacingMs"),
    concurrency: pick("concurrency"),
    publicUrl: pick("publicUrl"),
    contact: pick("contact"),
    disputeUrl: pick("disputeUrl"),
    dataLicence: pick("dataLicence"),
    sampleOnly: stored.sampleOnly && ours.sampleOnly,
  };
}

function controlUrlOf({ controlUrl, onlyNet }: Settings, registry: string): string | null {
  if (controlUrl !== null) return controlUrl === "none" ? null : controlUrl;
  if (isRegistryUrl(registry)) return `${serversUrl(registry)}?limit=1`;
  return onlyNet.length > 0 ? null : `${serversUrl(OFFICIAL_REGISTRY)}?limit=1`;
}

export function crawlerFor(db: Database, settings: Settings, log: Logger, signal: AbortSignal): Crawler {
  const given = settings.registry ?? OFFICIAL_REGISTRY;
  const registry = isRegistryUrl(given) ? given : resolve(given);
  const { match, sharedSuffixes, registryRetryMs, timeoutMs, redisUrl } = settings;
  const operation = operationOf(settings);
  if (operation.sampleOnly) {
    log.warn(
      `with no contact address only ${SAMPLE_SIZE} endpoints are probed, on distinct hosts. ` +
        "To probe them all, set --contact or MCP_TRUST_CONTACT to where operators can reach you.",
    );
  }
  const proxy = proxyFrom(process.env);
  if (proxy)
    log.info("the proxy is used for the registry and OSV only: probes and the control check go direct");
  return {
    db,
    log,
    signal,
    upkeep: new Upkeep(db),
    settings: {
      ...operation,
      registry,
      registryRetryMs,
      osv: osvOf(settings),
      match,
      sharedSuffixes,
      timeoutMs,
      redisUrl,
      controlUrl: controlUrlOf(settings, registry),
    },
    egress: directEgress(settings),
    proxy,
  };
}

export function announceOperation(db: Database, settings: Settings): Promise<void> {
  return db.write((tx) => writeState(tx, "operation", operationOf(settings)));
}
