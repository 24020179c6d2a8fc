import { messageOf } from "@mcp-trust/core";
import { type Finding, findingsOf, LISTING_RULES } from "@mcp-trust/judge";
import { listingFacts, OSV_BATCH, Osv, queriesFor } from "@mcp-trust/sources";
import { writeState } from "@mcp-trust/store";
import {
  dropStaleAdvisories,
  endpointsWithListings,
  entriesWithPackages,
  readAdvisories,
  saveAdvisories,
  saveListingFindings,
  unauditedFingerprint,
} from "@mcp-trust/store/audit";
import type { Crawler } from "../context.ts";

/** Asks about each listed package once a day. */
async function refreshAdvisories({ db, egress, proxy, signal }: Crawler, base: string): Promise<void> {
  const osv = new Osv(base, { ...egress, proxy }, signal);
  try {
    for await (const entries of entriesWithPackages(db)) {
      const queries = queriesFor(entries);
      for (const { key, answer, isFresh } of await readAdvisories(db, [...queries.keys()])) {
        osv.remember(answer ?? []);
        if (isFresh) queries.delete(key);
      }
      const [keys, bodies] = [[...queries.keys()], [...queries.values()]];
      while (keys.length > 0) {
        await saveAdvisories(db, keys.splice(0, OSV_BATCH), await osv.query(bodies.splice(0, OSV_BATCH)));
      }
    }
  } finally {
    osv.close();
  }
}

async function judgeListings({ db, signal }: Crawler): Promise<void> {
  const fingerprint = await unauditedFingerprint(db);
  if (fingerprint === null) return;
  for await (const page of endpointsWithListings(db)) {
    if (signal.aborted) return;
    const queries = queriesFor(page.flatMap(({ listings }) => listings.map(({ entry }) => entry.server)));
    const answers = new Map(
      (await readAdvisories(db, [...queries.keys()])).map((row) => [row.key, row.answer]),
    );
    const found = page.map(({ id, host, listings }): [string, Finding[]] => {
      const facts = listings.map((listing) => listingFacts(listing, host, answers));
      // An endpoint with no listing came from a list of URLs or left our scope: no registry was asked.
      return [id, facts.length > 0 ? findingsOf(LISTING_RULES, facts) : []];
    });
    await saveListingFindings(db, new Map(found));
  }
  await db.write((tx) => writeState(tx, "listingAudit", fingerprint));
}

/** Runs after an import, beside the probes. A failure of OSV is logged, and shows as "not checked". */
export async function auditListings(crawler: Crawler): Promise<void> {
  const { db, log, settings, signal } = crawler;
  if (settings.osv !== null) {
    await refreshAdvisories(crawler, settings.osv).catch((error: unknown) => {
      if (!signal.aborted) log.warn(`advisories were not checked: ${messageOf(error)}`);
    });
  }
  await dropStaleAdvisories(db);
  await judgeListings(crawler);
}
