import { asArray, asObject, deadline, type Json, type JsonObject, tryParseJson } from "@mcp-trust/core";
import { type EgressOptions, Visit } from "@mcp-trust/egress";
import { SEVERITIES } from "@mcp-trust/judge";
import { indexRoot } from "@mcp-trust/log/verify";
import { z } from "zod";

const MAX_BYTES = 64 * 1024 * 1024;
const MAX_PAGES = 1000;

// A newer index may have a severity that we do not know, which must not pass as a mild one.
const severity = z.enum(SEVERITIES).catch("review");
const words = z.array(z.object({ op: z.enum(["same", "added", "removed"]), text: z.string() }));
const change = z.object({
  severity,
  sentence: z.string(),
  type: z.string().optional(),
  after: z.json().optional(),
  words: words.nullish(),
});
const event = z.object({
  id: z.int(),
  at: z.iso.datetime(),
  kind: z.string(),
  severity,
  sentence: z.string(),
  endpointId: z.string().nullable(),
  oldEndpointId: z.string().optional(),
  newHash: z.string().nullish(),
  newMetadataHash: z.string().nullish(),
  changes: z.array(change).nullable(),
});
const link = z.string().nullish();
const page = z.object({
  generatedAt: z.iso.datetime(),
  epoch: z.string(),
  older: link,
  next: link,
  events: z.array(event),
});

/** `published` is the event as it came, which is what the log can vouch for. */
export type IndexEvent = z.infer<typeof event> & { published: JsonObject };
type Page = Omit<z.infer<typeof page>, "events"> & { url: URL; events: IndexEvent[] };

/** Reads a running index, or the files that one exported. It is told the hash of a URL, never the URL. */
export class IndexClient {
  readonly #root: URL;
  readonly #visit: Visit;
  readonly #timeoutMs: number;
  /** Where its JSON files are. Reading the feed settles that. */
  #api: URL;

  constructor(index: URL, { egress, timeoutMs }: { egress: EgressOptions; timeoutMs: number }) {
    this.#root = indexRoot(index);
    this.#api = new URL("api/", this.#root);
    this.#visit = new Visit({ ...egress, trustedOrigin: index.origin });
    this.#timeoutMs = timeoutMs;
  }

  /** Undefined when there is no JSON at that URL. */
  async #get(url: URL): Promise<Json | undefined> {
    if (url.origin !== this.#root.origin) throw new Error("its feed links to another origin");
    const { signal, clear } = deadline(this.#timeoutMs);
    try {
      const response = await this.#visit.request(url, { method: "GET", signal });
      const text = await response.text(MAX_BYTES).finally(() => response.close());
      // A bucket of static files answers 403 for one that is missing.
      if (![200, 403, 404].includes(response.status)) throw new Error(`it answers HTTP ${response.status}`);
      return response.status === 200 ? tryParseJson(text) : undefined;
    } finally {
      clear();
    }
  }

  async #page(url: URL): Promise<Page | undefined> {
    const json = await this.#get(url);
    const found = page.safeParse(json).data;
    const published = asArray(asObject(json).events);
    const events = found?.events.map((one, at) => ({ ...one, published: asObject(published[at]) })) ?? [];
    return found && { ...found, url, events };
  }

  /** A running index starts after that id. Static files ignore it, and give the newest events. */
  async firstPage(after?: number): Promise<Page> {
    for (const folder of ["api/", "trust/api/"]) {
      this.#api = new URL(folder, this.#root);
      const first = await this.#page(new URL(`changes.json${after ? `?after=${after}` : ""}`, this.#api));
      if (first) return first;
    }
    throw new Error("it has no feed at api/changes.json or trust/api/changes.json");
  }

  /** Follows a page's links for as long as they lead to new events. Pages can overlap. */
  async *newEvents(first: Page, isNew: (event: IndexEvent) => boolean): AsyncGenerator<IndexEvent> {
    let current: Page | undefined = first;
    for (let pages = 0; pages < MAX_PAGES; pages++) {
      if (current?.epoch !== first.epoch) throw new Error("a page of its feed is missing");
      yield* current.events.filter(isNew);
      const onwards: string | null | undefined =
        current.next ?? (current.events.every(isNew) ? current.older : null);
      if (!onwards) return;
      current = await this.#page(new URL(onwards, current.url));
    }
    throw new Error(`its feed has over ${MAX_PAGES} new pages`);
  }

  report(endpointId: string): Promise<Json | undefined> {
    return this.#get(new URL(`endpoints/${encodeURIComponent(endpointId)}.json`, this.#api));
  }

  close(): void {
    this.#visit.close();
  }
}
