import { DAY, plural } from "@mcp-trust/core";
import type { Absence } from "@mcp-trust/store";

export const HOLD_MS = 3 * DAY;
const MAX_ABSENT_SHARE = 0.1;
const MAX_ABSENT_NAMES = 20;

/**
 * Which of the absent names stay for now, out of the `listings` that the index held. When very many
 * are absent at once, a fault of the registry is likelier than that their publishers all left.
 */
export function namesToHold(absent: Absence[], listings: number, isAccepted: boolean): string[] {
  // Accepting the removals that `status` showed must not accept a worse answer that has come since.
  const wereAnyHeld = absent.some(({ heldMs }) => heldMs !== null);
  const doubted = isAccepted ? absent.filter(({ heldMs }) => wereAnyHeld && heldMs === null) : absent;
  const leaving = doubted.filter(({ wasDeleted }) => !wasDeleted).length;
  if (leaving <= MAX_ABSENT_NAMES || leaving <= MAX_ABSENT_SHARE * listings) return [];
  return doubted.filter(({ heldMs }) => (heldMs ?? 0) < HOLD_MS).map(({ name }) => name);
}

export function describeHold(names: number): string {
  return (
    `the registry left out ${plural(names, "name")} without calling them deleted, so their removal is held ` +
    "for up to 3 days. If they are really gone, run `mcp-trust crawl --accept-removals`"
  );
}
