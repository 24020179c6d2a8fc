import { sha256 } from "@mcp-trust/drift";
import { type SQL, sql } from "drizzle-orm";
import { type ForeignKey, foreignKeys } from "../db/catalogue.ts";
import type { Queries } from "../db/database.ts";
import { agentOwner } from "../events/events.ts";
import {
  deleteLiveRows,
  emptiedNames,
  findLiveRows,
  type LiveRows,
  type OptOutTarget,
  textArray,
  withRemotes,
} from "./live-rows.ts";
import { archive, erasures, requests } from "./schema.ts";

interface Copy {
  table: string;
  /** The rows to take, with the table called `t`. */
  from: SQL;
  /** The hosts and endpoints that a row is about, beyond the target. */
  hosts?: SQL[];
  ids?: SQL[];
  content?: SQL;
}

async function copy({ orm }: Queries, target: OptOutTarget, rows: Copy): Promise<void> {
  const { table, from, hosts = [], ids = [], content = sql`to_json(t)` } = rows;
  const list = (first: string | null, more: SQL[]): SQL =>
    sql`array_remove(array[${sql.join([sql`${first}::text`, ...more], sql`, `)}], null)`;
  await orm.execute(sql`
    insert into opt_out_archive (table_name, hosts, endpoint_ids, content)
    select ${table}, ${list(target.host, hosts)}, ${list(target.endpointId ?? null, ids)}, (${content})::text
    from ${from}`);
}

function rowsOf(table: string, condition: SQL): Pick<Copy, "table" | "from"> {
  return { table, from: sql`${sql.identifier(table)} t where ${condition}` };
}

/** The rows that deleting the target would take along. */
function dependents(live: LiveRows, keys: ForeignKey[]): Copy[] {
  const doomed: Record<string, SQL> = {
    endpoints: textArray(live.ids),
    hosts: textArray(live.endpointId ? [] : [live.host]),
    listings: textArray(emptiedNames(live)),
    events: sql`array(select id from events where ${live.isItsEvent})`,
  };
  // Shared documents are a cache, and may name any other host.
  const relevant = keys.filter(({ child, parent }) => parent in doomed && child !== "documents");
  const columnOf = ({ column }: ForeignKey): SQL => sql`t.${sql.identifier(column)}`;
  return [...new Set(relevant.map(({ child }) => child))].map((table) => {
    const own = relevant.filter(({ child }) => child === table);
    const to = (name: string): SQL[] => own.filter(({ parent }) => parent === name).map(columnOf);
    const isDoomed = own.map((key) => sql`${columnOf(key)} = any(${doomed[key.parent]})`);
    return {
      ...rowsOf(table, sql.join(isDoomed, sql` or `)),
      ids: to("endpoints"),
      hosts: [
        ...to("hosts"),
        ...to("endpoints").map((id) => sql`(select host from endpoints where id = ${id})`),
      ],
    };
  });
}

/** A listing is archived one remote at a time: its other remotes may stay, or leave on their own. */
function listingPieces({ listings, ids }: LiveRows): Copy[] {
  const gone = new Set(ids);
  return listings.flatMap(({ name, entry }) =>
    entry.endpointIds.flatMap((id, position) => {
      if (!gone.has(id)) return [];
      const changes = {
        position,
        entry: JSON.stringify(withRemotes(entry, (_, at) => at === position)),
        ...(entry.endpointIds.length > 1 && { digest: "" }),
      };
      return {
        ...rowsOf("listings", sql`name = ${name}`),
        ids: [sql`${id}::text`],
        content: sql`to_jsonb(t) || ${JSON.stringify(changes)}::jsonb`,
      };
    }),
  );
}

/** Takes a target out of the live tables, and keeps every row. */
export async function moveToArchive(tx: Queries, target: OptOutTarget): Promise<void> {
  const live = await findLiveRows(tx, target);
  const isItsEndpoint = sql`id = any(${textArray(live.ids)})`;
  const isItsUse = sql`owner = any(${textArray(live.textOwners)})`;
  const owner = sql`nullif(owner, ${agentOwner(live.host)})`;
  // Its place in the sample goes to another endpoint.
  await tx.orm.execute(sql`update endpoints set sampled = false where ${isItsEndpoint}`);
  const copies: Copy[] = [
    ...(live.endpointId ? [] : [rowsOf("hosts", sql`name = ${live.host}`)]),
    { ...rowsOf("endpoints", isItsEndpoint), ids: [sql`id`] },
    { ...rowsOf("events", live.isItsEvent), hosts: [sql`host, other_host`], ids: [owner, sql`other_owner`] },
    { ...rowsOf("text_uses", isItsUse), ids: [owner] },
    { table: "texts", from: sql`texts t join text_uses using (key) where ${isItsUse}`, ids: [owner] },
    ...listingPieces(live),
    ...dependents(live, await foreignKeys(tx)),
  ];
  for (const rows of copies) await copy(tx, target, rows);
  await deleteLiveRows(tx, live);
}

/** Deletes all that is held about a target, live or archived. */
export async function erase(tx: Queries, target: OptOutTarget): Promise<void> {
  const { host, endpointId } = target;
  const live = await findLiveRows(tx, target);
  await deleteLiveRows(tx, live);
  const { rowCount } = await tx.orm
    .delete(archive)
    .where(endpointId ? sql`${endpointId} = any(endpoint_ids)` : sql`${host} = any(hosts)`);
  const isItsReport = endpointId ? sql`urls -> 0 ->> 'id' = ${endpointId}` : sql`true`;
  await tx.orm
    .delete(requests)
    .where(sql`host = ${host} and direction in ('note', 'retry') and ${isItsReport}`);
  if (live.ids.length === 0 && !rowCount) return;
  await tx.orm
    .insert(erasures)
    .values({ subject: sha256(endpointId ?? host) })
    .onConflictDoUpdate({ target: erasures.subject, set: { at: sql`now()` } });
}

/** When an opt-out last deleted the history of each host. Takes endpoint ids too, for URLs that left alone. */
export async function historyErasedAt({ orm }: Queries, hosts: string[]): Promise<Map<string, Date>> {
  const byDigest = new Map(hosts.map((host) => [sha256(host), host]));
  const rows = await orm
    .select()
    .from(erasures)
    .where(sql`subject = any(${textArray([...byDigest.keys()])})`);
  return new Map(rows.map(({ subject, at }) => [byDigest.get(subject) ?? "", at]));
}
