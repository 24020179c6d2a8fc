import type { EventDraft, EventKind } from "@mcp-trust/judge";
import type { Queries } from "../db/database.ts";
import { refreshHosts } from "./operators.ts";
import { NOW } from "./schedule.ts";

/** What a server's owner changes. Grades and availability move by themselves. */
const EDITS: EventKind[] = [
  "tools",
  "instructions",
  "metadata",
  "server_card",
  "gating",
  "authorization_server",
  "payment",
];

/** Noise earns a server no earlier probe. */
function isDrift({ kind, severity, facts }: EventDraft): boolean {
  const isNoise = severity === "cosmetic" || facts.unstable || facts.alternating || facts.reverted;
  return EDITS.includes(kind) && !isNoise;
}

/** Marks an endpoint as changed lately, if a round's events say so. */
export async function noteDrift(
  tx: Queries,
  { endpointId, host }: { endpointId: string; host: string },
  events: EventDraft[],
): Promise<void> {
  if (!events.some(isDrift)) return;
  await tx.prepared(`update endpoints set drifted_at = ${NOW} where id = $1`, [endpointId]);
  await refreshHosts(tx, [host]);
}
