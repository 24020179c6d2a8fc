import { announceMove, type Database, type Dossier, dossiers, ripeMoves } from "@mcp-trust/store";
import type { Side } from "../conclusions.ts";
import { offThread } from "../off-thread.ts";

function sideOf({ row: { id, url, host }, measured }: Dossier): Side {
  const list = measured?.observation.list;
  return { id, url, host, tools: measured?.lastTools ?? (list?.complete ? list.tools : null) };
}

/** Writes the event for each name that points to another URL, with the diff of the two tool lists. */
export async function announceMoves(db: Database): Promise<void> {
  for (let moves = await ripeMoves(db); moves.length > 0; moves = await ripeMoves(db)) {
    for (const move of moves) {
      const sides = (await dossiers(db, [move.fromId, move.toId])).map(sideOf);
      const [from, to] = [move.fromId, move.toId].map((id) => sides.find((side) => side.id === id));
      if (from && to) await announceMove(db, move, await offThread("move", { name: move.name, from, to }));
    }
  }
}
