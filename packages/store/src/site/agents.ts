import { asObject, type JsonObject } from "@mcp-trust/core";
import { and, sql } from "drizzle-orm";
import type { Queries } from "../db/database.ts";
import { agents } from "../db/schema.ts";
import { agentOwner, type StoredEvent } from "../events/events.ts";
import { loadTexts } from "../rounds/texts.ts";
import { type AgentRow, IS_LISTED_AGENT } from "./reading.ts";
import { isUnder } from "./spellings.ts";
import { latestEvents } from "./timeline.ts";

export interface AgentDossier {
  host: string;
  /** Null once the card is gone. Its history stays. */
  current: (AgentRow & { card: JsonObject }) | null;
  events: StoredEvent[];
}

/** Of those hosts that have a card, or had one. */
export async function agentDossiers(
  db: Queries,
  hosts: string[],
  eventLimit: number,
): Promise<AgentDossier[]> {
  const rows = await db.orm
    .select()
    .from(agents)
    .where(sql`host = any(${sql.param(hosts)})`);
  const texts = await loadTexts(
    db,
    rows.map(({ digest }) => digest),
  );
  const history = await latestEvents(db, hosts.map(agentOwner), eventLimit);
  return hosts.flatMap((host) => {
    const row = rows.find((one) => one.host === host);
    const current = row ? { ...row, card: asObject(JSON.parse(texts.get(row.digest) ?? "{}")) } : null;
    const events = history.get(agentOwner(host)) ?? [];
    return current || events.length > 0 ? { host, current, events } : [];
  });
}

export function agentCount({ orm }: Queries): Promise<number> {
  return orm.$count(agents, IS_LISTED_AGENT);
}

export function agentsFrom({ orm }: Queries, offset: number, limit: number): Promise<AgentRow[]> {
  return orm.select().from(agents).where(IS_LISTED_AGENT).orderBy(agents.host).offset(offset).limit(limit);
}

export async function agentHosts({ orm }: Queries, domain?: string): Promise<string[]> {
  const rows = await orm
    .select({ host: agents.host })
    .from(agents)
    .where(and(IS_LISTED_AGENT, domain ? isUnder(domain) : undefined))
    .orderBy(agents.host);
  return rows.map(({ host }) => host);
}
