// Each row of a file has the same keys and types, since programs that load tables guess both from the first rows.
import { asObject, asString, type JsonObject } from "@mcp-trust/core";
import { shortHash } from "@mcp-trust/drift";
import { type Capability, capabilitiesOf } from "@mcp-trust/judge";
import { eventIds, listedEndpoints } from "@mcp-trust/store";
import { eventFields } from "@mcp-trust/store/log";
import type { IdRange } from "@mcp-trust/store/site";
import { currentTools } from "@mcp-trust/store/snapshot";
import { LRUCache } from "lru-cache";
import { indexRow } from "../feeds/endpoints.ts";
import { wholeEvents } from "../feeds/one-event.ts";
import type { IndexRow } from "../feeds/shapes.ts";
import type { Site } from "../site.ts";

export async function* endpointRows({ db, now }: Site, ids?: string[]): AsyncGenerator<IndexRow> {
  for await (const row of listedEndpoints(db, ids)) yield indexRow(row, now);
}

type CapabilityCache = LRUCache<string, Capability[], JsonObject>;

/** Reading them is most of a row's cost, and the endpoints of a gateway share their tools. */
export function capabilityCache(): CapabilityCache {
  return new LRUCache({
    max: 10_000,
    memoMethod: (_digest, _stale, { context: tool }) => capabilitiesOf(tool).capabilities,
  });
}

export async function* toolRows(
  { db }: Site,
  range: IdRange,
  capabilities: CapabilityCache,
): AsyncGenerator<object> {
  for await (const { id, url, toolsHash, tools } of currentTools(db, range)) {
    for (const { digest, text } of tools) {
      const tool = asObject(JSON.parse(text));
      yield {
        endpointId: id,
        url,
        toolsHash,
        hash: shortHash(digest),
        name: asString(tool.name),
        title: asString(tool.title),
        description: asString(tool.description),
        capabilities: capabilities.memo(digest, { context: tool }),
        definition: text,
      };
    }
  }
}

export async function* eventRows(site: Site, { after, upTo }: IdRange): AsyncGenerator<object> {
  const range = { after: Number(after), upTo: Number(upTo) };
  const ids = await eventIds(site.db, range, "oldest", range.upTo - range.after);
  for await (const event of wholeEvents(site, ids)) {
    const {
      oldHash = null,
      newHash = null,
      added = null,
      removed = null,
      changed = null,
      ...rest
    } = event.facts;
    const changes = (event.allChanges ?? event.changes)?.map(
      ({ tool, type, pointer, severity, sentence, capabilities = [] }) => ({
        tool,
        type,
        pointer,
        severity,
        sentence,
        capabilities,
      }),
    );
    yield {
      ...eventFields({ ...event, facts: { oldHash, newHash, added, removed, changed } }),
      changes: changes ?? null,
      details: JSON.stringify(rest),
    };
  }
}
