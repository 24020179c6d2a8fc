export const MODERN_VERSION = "2026-07-28";
export const NEWEST_LEGACY_VERSION = "2025-11-25";

/** Versions are dates, so they sort as text. */
export function isModern(version: string | null): boolean {
  return version !== null && version >= MODERN_VERSION;
}
