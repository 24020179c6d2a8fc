import { offThread } from "@mcp-trust/judge/off-thread";
import type { MoveEnd } from "@mcp-trust/judge/record";
import { announceMove, type Database, type Dossier, dossiers, ripeMoves } from "@mcp-trust/store";

function endOf({ row: { id, url, host }, measured }: Dossier): MoveEnd {
  const list = measured?.observation.list;
  return { id, url, host, tools: measured?.lastTools ?? (list?.complete ? list.tools : null) };
}

/** Writes the event for each name that points to another URL, with the diff of the two tool lists. */
export async function announceMoves(db: Database): Promise<void> {
  for (let moves = await ripeMoves(db); moves.length > 0; moves = await ripeMoves(db)) {
    for (const move of moves) {
      const ends = (await dossiers(db, [move.fromId, move.toId])).map(endOf);
      const [from, to] = [move.fromId, move.toId].map((id) => ends.find((end) => end.id === id));
      if (from && to)
        await announceMove(db, move, await offThread("concludeMove", { name: move.name, from, to }));
    }
  }
}
