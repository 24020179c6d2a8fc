import { UserError } from "@mcp-trust/core";
import { readCheckpoint } from "@mcp-trust/log";
import type { Queries } from "../db/database.ts";
import { readState } from "../db/state.ts";
import { logSize } from "./entries.ts";
import { extendsCheckpoint } from "./signing.ts";

/** What an index last published. */
export interface Published {
  /** Its address or folder. */
  place: string;
  /** Its checkpoint. Null when it has none. */
  note: string | null;
}

/** Why signing on from the stored log could contradict what was published. Null when it cannot. */
export async function whyNotContinue(tx: Queries, { place, note }: Published): Promise<string | null> {
  const origin = (await readState(tx, "logSigner"))?.origin;
  if (note === null) return origin ? `${place} has no log/checkpoint to compare it with` : null;
  const published = readCheckpoint(note);
  if (!published) throw new UserError(`log/checkpoint at ${place} is no checkpoint`);
  if (published.origin !== origin)
    return `it does not hold the log that ${place} publishes, ${published.origin}`;
  const size = await logSize(tx);
  if (size < published.size)
    return `it is older than the checkpoint at ${place}: its log has ${size} of ${published.size} entries`;
  return (await extendsCheckpoint(tx, published)) ? null : `its log differs from the one at ${place}`;
}
