import { MINUTE, normaliseUrl } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import { findingsOf, LISTING_RULES } from "@mcp-trust/judge";
import { queriesFor } from "@mcp-trust/sources";
import {
  type Database,
  dossiers,
  isOptedOut,
  isUrlOptedOut,
  type Operation,
  type Queries,
  Upkeep,
} from "@mcp-trust/store";
import { readAdvisories } from "@mcp-trust/store/audit";
import {
  addOne,
  countPins,
  crawlerWaitMs,
  dropEndedCounts,
  findIndexed,
  holdCrawler,
  isListed,
  operatorLoad,
  readCounts,
  readPin,
  writeCounts,
  writePin,
} from "@mcp-trust/store/preflight";
import { endpointsUnder } from "@mcp-trust/store/site";
import { toolSummaries } from "../answer/details.ts";
import { knownOf } from "../lookup/from-index.ts";
import { type CounterTransaction, type Known, type Ledger, MAX_PINS, PIN_LIFETIME_MS } from "./ledger.ts";

const NEIGHBOURS = 10;

const UNLISTED: Known = {
  listed: {
    registry: { listed: false, names: [], differs_by: null, listed_by_operator: false },
    findings: findingsOf(LISTING_RULES, []),
    declaresMalware: false,
  },
};

function countersOn(tx: Queries): CounterTransaction {
  return {
    read: (keys) => readCounts(tx, keys),
    write: (counts) => writeCounts(tx, counts),
    crawlerWaitMs: (host, spacingMs) => crawlerWaitMs(tx, host, spacingMs),
    operatorLoad: (host) => operatorLoad(tx, host),
    holdCrawler: (host, ms, starts) => holdCrawler(tx, host, ms, starts),
  };
}

/** All processes on one database share it. */
export function indexLedger(db: Database, operation: () => Promise<Operation>): Ledger {
  const upkeep = new Upkeep(db);
  let sweptAt = 0;

  function tidy(): void {
    upkeep.wrote(1).catch(() => {});
    if (Date.now() - sweptAt < MINUTE) return;
    sweptAt = Date.now();
    db.write(dropEndedCounts).catch(() => {});
  }

  return {
    async known(target) {
      const pace = await operation();
      return db.snapshot(async (tx) => {
        const neighbours =
          target.role === "domain" ? await endpointsUnder(tx, target.host, NEIGHBOURS) : undefined;
        const indexed = await findIndexed(tx, target.addresses);
        if (!indexed) return { ...UNLISTED, neighbours };
        const queries = queriesFor(indexed.listings.map(({ entry }) => entry.server));
        const advisories = await readAdvisories(tx, [...queries.keys()]);
        return { ...knownOf(indexed, advisories, target, pace), neighbours };
      });
    },
    async toolsOf(id) {
      const measured = (await dossiers(db, [id]))[0]?.measured;
      const tools = measured?.lastTools ?? measured?.observation.list?.tools;
      return tools && toolSummaries(tools);
    },
    isOffLimits: async (url) =>
      (await isListed(db, endpointIdOf(normaliseUrl(url.href).normalised))) || isUrlOptedOut(db, url),
    isOptedOut: (host) => isOptedOut(db, host),
    addOne: (key, windowMs) => addOne(db, key, windowMs).finally(tidy),
    readCounters: (work) => db.snapshot((tx) => work(countersOn(tx))),
    withCounters: (work) => db.write((tx) => work(countersOn(tx))),
    repin: (key, follow) =>
      db.write(async (tx) => {
        const known = await readPin(tx, key);
        if (!known && (await countPins(tx, PIN_LIFETIME_MS)) >= MAX_PINS) return null;
        const step = follow(known);
        await writePin(tx, key, step.pin);
        return step;
      }),
  };
}
