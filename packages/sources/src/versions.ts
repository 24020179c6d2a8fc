import { asString } from "@mcp-trust/core";
import semver from "semver";
import type { Listing } from "./listing.ts";
import { NameSet } from "./name-set.ts";

function publishedAt({ entry }: Listing): number {
  return Date.parse(asString(entry.official.publishedAt ?? entry.official.published_at) ?? "") || 0;
}

/** The registry's order: semver beats what is not, and the rest goes by publishing time. */
function isNewer(candidate: Listing, than: Listing): boolean {
  const [a, b] = [semver.valid(candidate.version), semver.valid(than.version)];
  if (a && b && !semver.eq(a, b)) return semver.gt(a, b);
  if (!a !== !b) return a !== null;
  return publishedAt(candidate) >= publishedAt(than);
}

/**
 * Picks the one version of each name to index, from rows in any order. A row marked latest is
 * taken at once, so that probing can start; the other names are settled when all rows are in.
 */
export class CurrentVersions {
  readonly #settled = new NameSet();
  readonly #open = new Map<string, { standing?: Listing; deleted?: Listing }>();

  /** True when this row is its name's current version. */
  offer(listing: Listing): boolean {
    if (this.#settled.has(listing.name)) return false;
    if (listing.isLatest && listing.status !== "deleted") {
      this.settle(listing.name);
      return true;
    }
    const best = this.#open.get(listing.name) ?? {};
    const side = listing.status === "deleted" ? "deleted" : "standing";
    if (!best[side] || isNewer(listing, best[side])) best[side] = listing;
    this.#open.set(listing.name, best);
    return false;
  }

  /** No further row of this name is taken. */
  settle(name: string): void {
    this.#settled.add(name);
    this.#open.delete(name);
  }

  isSettled(name: string): boolean {
    return this.#settled.has(name);
  }

  get openNames(): string[] {
    return [...this.#open.keys()];
  }

  /** A superseded version stands in only when a deletion explains why none is marked latest. */
  remaining(): Listing[] {
    return [...this.#open.values()].flatMap(({ standing, deleted }) => {
      const standsIn = standing && (standing.isLatest === null || deleted);
      return (standsIn ? standing : deleted) ?? [];
    });
  }
}
