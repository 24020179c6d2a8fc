import type { Json } from "@mcp-trust/core";
import type { CardSeen } from "../seen.ts";
import { CARD_TYPE, CATALOG_TYPE, reservedUrl } from "../standard.ts";
import { hasDocument, holdsCard, isConclusive } from "./documents.ts";
import type { Reader } from "./reader.ts";

/** Where an endpoint's card was found: its own URL, or that of the catalog that it is inline in. */
export interface CardPlace {
  url: string;
  isInline: boolean;
}

export function placeOf({ home, route }: CardSeen): CardPlace | null {
  return home === null ? null : { url: home, isInline: route === "inline" };
}

/**
 * The one GET of a quiet round. It gives all of the answer that a rule reads, so that an equal one
 * needs no audit; undefined when the answer says nothing.
 */
export async function quickCheck(
  reader: Reader,
  endpoint: string,
  place: CardPlace | null,
): Promise<Json | undefined> {
  const url = place?.url ?? reservedUrl(endpoint);
  const fetched = await (place?.isInline
    ? reader.sharedDocument(url, CATALOG_TYPE)
    : reader.document(url, CARD_TYPE));
  if ("failure" in fetched) return fetched.kind === "barred" ? null : undefined;
  if (!isConclusive(fetched.status)) return undefined;
  if (!hasDocument(fetched) || (!place && !holdsCard(fetched))) return null;
  // Some servers make up an ETag or a max-age for each answer.
  const { etag, "cache-control": caching, ...headers } = fetched.headers;
  const content = fetched.body.kind === "json" ? fetched.body.value : "malformed";
  return [content, headers, etag !== undefined, caching?.replace(/\d+/g, "") ?? null];
}
