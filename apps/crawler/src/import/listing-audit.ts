import { messageOf, VERSION } from "@mcp-trust/core";
import { findingsOf, LISTING_RULES, RULES_VERSION } from "@mcp-trust/judge";
import { listingFacts, OSV_BATCH, Osv, queriesFor } from "@mcp-trust/sources";
import {
  dropStaleAdvisories,
  dueAudits,
  duePackages,
  forgetPackages,
  type ListedEndpoint,
  type PackagesByListing,
  readAdvisories,
  requestAuditsUnder,
  saveAdvisories,
  saveListedPackages,
  saveListingFindings,
} from "@mcp-trust/store/audit";
import type { Crawler } from "../context.ts";

/** Asks about each listed package once a day. */
async function refreshAdvisories({ db, egress, proxy, signal }: Crawler, base: string): Promise<void> {
  const osv = new Osv(base, { ...egress, proxy }, signal);
  try {
    for (let due = await duePackages(db, OSV_BATCH); due.length > 0; due = await duePackages(db, OSV_BATCH)) {
      const dueKeys = new Set(due.map(({ key }) => key));
      const queries = queriesFor(due.flatMap(({ server }) => (server ? [server] : [])));
      const asked = new Map([...queries].filter(([key]) => dueKeys.has(key)));
      const unlisted = [...dueKeys].filter((key) => !asked.has(key));
      await forgetPackages(db, unlisted);
      for (const { answer } of due) osv.remember(answer ?? []);
      await saveAdvisories(db, [...asked.keys()], await osv.query([...asked.values()]));
    }
  } finally {
    osv.close();
  }
}

function packagesOf(page: ListedEndpoint[]): PackagesByListing {
  const listings = [...new Set(page.flatMap((endpoint) => endpoint.listings))];
  return new Map(listings.map(({ name, entry }) => [name, [...queriesFor([entry.server]).keys()]]));
}

/** Judges the endpoints whose audit is due. Until OSV has had its turn, those with packages stay due. */
async function judgeDue({ db, settings, signal }: Crawler, when: "before OSV" | "after OSV"): Promise<void> {
  for await (const page of dueAudits(db)) {
    if (signal.aborted) return;
    const packages = packagesOf(page);
    await saveListedPackages(db, packages, settings.osv !== null);
    const keysOf = ({ listings }: ListedEndpoint): string[] =>
      listings.flatMap(({ name }) => packages.get(name) ?? []);
    const ready = when === "after OSV" ? page : page.filter((endpoint) => keysOf(endpoint).length === 0);
    const answers = await readAdvisories(db, [...new Set(ready.flatMap(keysOf))]);
    const audited = ready.map(({ id, token, host, listings }) => {
      const facts = listings.map((listing) => listingFacts(listing, host, answers));
      // An endpoint with no listing came from a list of URLs or left our scope: no registry was asked.
      return { id, token, findings: facts.length > 0 ? findingsOf(LISTING_RULES, facts) : [] };
    });
    await saveListingFindings(db, audited);
  }
}

/** Runs after an import, beside the probes. A failure of OSV is logged, and shows as "not checked". */
export async function auditListings(crawler: Crawler): Promise<void> {
  const { db, log, settings, signal } = crawler;
  // A release may read listings differently under the same rules, and packages fall due only while OSV is on.
  await requestAuditsUnder(db, JSON.stringify([VERSION, RULES_VERSION, settings.osv !== null]), signal);
  await judgeDue(crawler, "before OSV");
  if (settings.osv !== null && !signal.aborted) {
    await refreshAdvisories(crawler, settings.osv).catch((error: unknown) => {
      if (!signal.aborted) log.warn(`advisories were not checked: ${messageOf(error)}`);
    });
  }
  await dropStaleAdvisories(db);
  await judgeDue(crawler, "after OSV");
}
