import { sql } from "drizzle-orm";
import { inPages } from "../db/batches.ts";
import type { Queries } from "../db/database.ts";
import type { InScope } from "./listings.ts";

export interface ScopeChange {
  /** The names with a remote that is out of scope. An import brings their other remotes back. */
  names: string[];
  /** The endpoints that are listed, and those among them that no listing would keep in scope. */
  listed: number;
  leaving: number;
}

type Linked = { id: string; host: string; links: { name: string; stands: boolean }[] };

export async function outOfScope({ orm }: Queries, inScope: InScope): Promise<ScopeChange> {
  const read = async (after: string): Promise<Linked[]> => {
    const { rows } = await orm.execute<Linked>(sql`
      select id, host, (
        select coalesce(json_agg(json_build_object('name', name, 'stands', status <> 'deleted')), '[]')
        from listed_urls join listings using (name) where endpoint_id = id) as links
      from endpoints where id > ${after} order by id limit 1000`);
    return rows;
  };
  const names = new Set<string>();
  let [listed, leaving] = [0, 0];
  for await (const page of inPages(read, ({ id }) => id)) {
    for (const { host, links } of page) {
      for (const { name } of links) if (!inScope(name, host)) names.add(name);
      const standing = links.filter(({ stands }) => stands);
      if (standing.length === 0) continue;
      listed++;
      if (!standing.some(({ name }) => inScope(name, host))) leaving++;
    }
  }
  return { names: [...names], listed, leaving };
}
