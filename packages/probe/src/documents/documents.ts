import { isObject, type JsonObject, tryParseJson } from "@mcp-trust/core";
import { DOCUMENT_CAP, EgressError, type EgressResponse, type Visit } from "@mcp-trust/egress";

/** After `stop` the host is down or wants peace, so no other path is tried. `unanswered` proves nothing. */
export type FetchedDocument = JsonObject | "not_found" | "unusable" | "unanswered" | "stop";

/** Lets a document that many endpoints name be fetched once. */
export interface DocumentCache {
  get(url: URL): Promise<FetchedDocument | undefined>;
  set(url: URL, fetched: FetchedDocument): Promise<void>;
}

/** Some HTTP+SSE servers open a stream at any path. It is no document, and would never end. */
export function isEventStream({ mediaType }: EgressResponse): boolean {
  return mediaType === "text/event-stream";
}

/** GETs a public JSON object. */
export async function fetchDocument(visit: Visit, url: URL, signal: AbortSignal): Promise<FetchedDocument> {
  if (visit.wasAskedToWait) return "stop";
  try {
    const response = await visit.request(url, {
      method: "GET",
      headers: { accept: "application/json" },
      signal,
    });
    try {
      if (visit.wasAskedToWait) return "stop";
      if (response.status === 404 || response.status === 410) return "not_found";
      if (response.status >= 500 || response.status === 403) return "unanswered";
      if (response.status !== 200 || isEventStream(response)) return "unusable";
      const document = tryParseJson(await response.text(DOCUMENT_CAP));
      return isObject(document) ? document : "unusable";
    } finally {
      await response.close();
    }
  } catch (error) {
    if (!(error instanceof EgressError)) throw error;
    return error.kind === "cap" || error.kind === "redirect" ? "unanswered" : "stop";
  }
}

export async function fetchShared(
  visit: Visit,
  url: URL,
  signal: AbortSignal,
  cache?: DocumentCache,
): Promise<FetchedDocument> {
  // A fragment is never sent, so it is no part of a document's address.
  const key = new URL(url.href.replace(/#.*/, ""));
  const known = await cache?.get(key);
  if (known !== undefined) return known;
  const fetched = await fetchDocument(visit, url, signal);
  if (fetched === "not_found" || typeof fetched === "object") await cache?.set(key, fetched);
  return fetched;
}
