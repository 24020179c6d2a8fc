// No index could serve every filter and order, and each probe would have to keep it up. So the whole list is
// read once for each order, packed, and then paged in memory.
import { sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { fieldsAt, orderOf, type Page, type Range } from "./browse.ts";
import { type Filters, passesFilters, type Sort, type Traits } from "./search-terms.ts";

const ID_BYTES = 10;
const PLACE_BYTES = 4;

/** Endpoints that no filter but `host` tells apart. */
interface Group {
  traits: Traits;
  size: number;
}

/** Every listed endpoint in one order, at 14 bytes each. */
export interface Ordering {
  groups: Group[];
  /** For each place, the number of its endpoint's group. */
  groupAt: Uint32Array;
  ids: Buffer;
}

export async function readOrdering({ orm }: Queries, sort: Sort, now: Date): Promise<Ordering> {
  const { grade, transport } = fieldsAt(now);
  const { rows } = await orm.execute<Traits & { members: Buffer }>(sql`
    select state, grade, transport, protocol_version as "protocolVersion", flags, capabilities,
      string_agg(int4send(place::int) || decode(id, 'hex'), '') as members
    from (
      select id, state, ${grade} as grade, ${transport} as transport, protocol_version, flags, capabilities,
        row_number() over (order by ${orderOf(sort, now)}) - 1 as place
      from endpoints where left_at is null
    ) placed group by 1, 2, 3, 4, 5, 6`);
  const memberBytes = PLACE_BYTES + ID_BYTES;
  const groups = rows.map(({ members, ...traits }) => ({ traits, size: members.length / memberBytes }));
  const total = groups.reduce((sum, { size }) => sum + size, 0);
  const [groupAt, ids] = [new Uint32Array(total), Buffer.alloc(total * ID_BYTES)];
  for (const [group, { members }] of rows.entries()) {
    for (let at = 0; at < members.length; at += memberBytes) {
      const place = members.readUInt32BE(at);
      groupAt[place] = group;
      members.copy(ids, place * ID_BYTES, at + PLACE_BYTES, at + memberBytes);
    }
  }
  return { groups, groupAt, ids };
}

/** Those from one place up to another. */
export function idsAt({ ids }: Ordering, start: number, end: number): string[] {
  return ids.toString("hex", start * ID_BYTES, end * ID_BYTES).match(/.{20}/g) ?? [];
}

export function pageOf(ordering: Ordering, filters: Omit<Filters, "host">, { offset, limit }: Range): Page {
  const { groups, groupAt } = ordering;
  const passes = groups.map(({ traits }) => passesFilters(traits, filters));
  const total = groups.reduce((sum, { size }, group) => sum + (passes[group] ? size : 0), 0);
  if (offset >= total) return { ids: [], total: 0 };
  const [page, end] = [[] as string[], Math.min(total, offset + limit)];
  for (let place = 0, passed = 0; passed < end; place++) {
    if (!passes[groupAt[place] ?? 0]) continue;
    if (passed++ >= offset) page.push(...idsAt(ordering, place, place + 1));
  }
  return { ids: page, total };
}
