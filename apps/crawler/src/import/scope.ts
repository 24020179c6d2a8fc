import { plural } from "@mcp-trust/core";
import {
  type InScope,
  outOfScope,
  readState,
  removeListings,
  type ScopeChange,
  topUpSample,
} from "@mcp-trust/store";
import type { Crawler } from "../context.ts";

/** `*` stands for any run of characters, `/` and `.` included, and `?` for one. */
function fits(glob: string, text: string): boolean {
  // One remembered star is enough, which keeps a hostile name from costing exponential time.
  let [g, t, star, resume] = [0, 0, -1, 0];
  while (t < text.length) {
    if (glob[g] === "*") [star, resume] = [g++, t];
    else if (glob[g] === "?" || glob[g] === text[t]) [g, t] = [g + 1, t + 1];
    else if (star === -1) return false;
    else [g, t] = [star + 1, ++resume];
  }
  return /^\**$/.test(glob.slice(g));
}

export function scopeOf(match: readonly string[]): InScope {
  const globs = match.map((glob) => glob.toLowerCase());
  return (name, host) =>
    globs.length === 0 || globs.some((glob) => fits(glob, name.toLowerCase()) || fits(glob, host));
}

export function isRegistryUrl(registry: string): boolean {
  return /^https?:\/\//i.test(registry);
}

export function scopeKey({ settings }: Crawler): string {
  return JSON.stringify([settings.registry, settings.match]);
}

/** What a changed `match` takes out of the index. */
export async function scopeChange(crawler: Crawler): Promise<ScopeChange> {
  const { db, settings } = crawler;
  const isSame = settings.match.length === 0 || (await readState(db, "import"))?.scope === scopeKey(crawler);
  return isSame ? { names: [], listed: 0, leaving: 0 } : outOfScope(db, scopeOf(settings.match));
}

export function describeScopeChange({ listed, leaving }: ScopeChange): string {
  return `--match takes ${plural(leaving, "endpoint")} of ${listed.toLocaleString("en-US")} out of the index`;
}

/** Applies changed settings to what is already known, before anything is probed. */
export async function applyScope(crawler: Crawler): Promise<void> {
  const { db, log, settings } = crawler;
  const change = await scopeChange(crawler);
  await removeListings(db, change.names, "out_of_scope");
  if (change.leaving > 0) log.warn({ removed: change.leaving }, describeScopeChange(change));
  if (settings.sampleOnly) await topUpSample(db);
}
