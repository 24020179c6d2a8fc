// Each row of a file has the same keys and types, since programs that load tables guess both from the first rows.
import { asObject, asString, type JsonObject } from "@mcp-trust/core";
import { shortHash } from "@mcp-trust/drift";
import { type Capability, capabilitiesOf } from "@mcp-trust/judge";
import { listedEndpoints } from "@mcp-trust/store";
import { eventFields } from "@mcp-trust/store/log";
import { currentTools } from "@mcp-trust/store/snapshot";
import { LRUCache } from "lru-cache";
import { indexRow } from "../feeds/endpoints.ts";
import { wholeEvents } from "../feeds/one-event.ts";
import type { IndexRow } from "../feeds/shapes.ts";
import type { Site } from "../site.ts";

export async function* endpointRows({ db, now }: Site): AsyncGenerator<IndexRow> {
  for await (const row of listedEndpoints(db)) yield indexRow(row, now);
}

export async function* toolRows({ db }: Site): AsyncGenerator<object> {
  // Reading them is most of a row's cost, and the endpoints of a gateway share their tools.
  const capabilities = new LRUCache<string, Capability[], JsonObject>({
    max: 10_000,
    memoMethod: (_digest, _stale, { context: tool }) => capabilitiesOf(tool).capabilities,
  });
  for await (const { id, url, toolsHash, tools } of currentTools(db)) {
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

export async function* eventRows(site: Site): AsyncGenerator<object> {
  for await (const event of wholeEvents(site)) {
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
