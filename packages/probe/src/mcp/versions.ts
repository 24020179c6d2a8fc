import { type Answer, type Fault, refusalOf } from "@mcp-trust/core";

export const MODERN_VERSION = "2026-07-28";
export const NEWEST_LEGACY_VERSION = "2025-11-25";

/** Versions are dates, so they sort as text. */
export function isModern(version: string | null): boolean {
  return version !== null && version >= MODERN_VERSION;
}

/** Newest first. */
const OLDER_VERSIONS = ["2025-06-18", "2025-03-26", "2024-11-05"];

export interface VersionRefusal {
  /** What to ask for instead, newest first. */
  older: string[];
  /** Whether the answer itself blames the version. */
  isStated: boolean;
}

function newestOlder(versions: readonly string[]): string[] {
  return versions
    .filter((version) => version < NEWEST_LEGACY_VERSION)
    .sort()
    .slice(-1);
}

/** Reads a failed `initialize` as a refusal of our version. Null when it is something else. */
export function versionRefusalIn(failure: Answer | Fault): VersionRefusal | null {
  if (failure.type === "fault") return null;
  const { status, error, excerpt, contentType } = failure;
  if (error?.supported.length) return { older: newestOlder(error.supported), isStated: true };
  if (refusalOf(failure) || (!error && status !== 400)) return null;
  const words = error?.message ?? excerpt;
  const isStated = /protocol.?version/i.test(words);
  // The endpoint of an HTTP+SSE server answers 400 for want of a session, whatever the version.
  const isBare = !error && (contentType ?? "text/plain") === "text/plain" && !/session/i.test(words);
  if (!isStated && !isBare) return null;
  const named = newestOlder(words.match(/\d{4}-\d\d-\d\d/g) ?? []);
  return { older: isStated && named.length > 0 ? named : OLDER_VERSIONS, isStated };
}
