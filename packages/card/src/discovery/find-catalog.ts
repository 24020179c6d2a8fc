import type { CatalogSeen, Miss } from "../seen.ts";
import { CATALOG_PATH, CATALOG_TYPE } from "../standard.ts";
import { holdsCatalog, missAt } from "./documents.ts";
import type { Reader } from "./reader.ts";

export interface CatalogPlace {
  url: string;
  route: CatalogSeen["route"];
}

const namesCatalog = (rel: string | undefined): boolean =>
  rel?.toLowerCase().split(/\s+/).includes("ai-catalog") ?? false;

/** The first value of each `name=value`, quoted or bare. */
function attributesOf(text: string): Map<string, string> {
  const pairs = text.matchAll(/(?<![\w-])([\w-]+)\s?=\s?(?:"([^"]*)"|'([^']*)'|([^\s"'>;,]+))/g);
  return new Map([...pairs].reverse().map(([, name = "", ...value]) => [name.toLowerCase(), value.join("")]));
}

function linkInHeader(header: string): string | null {
  for (const [, target = "", parameters = ""] of header.matchAll(/<([^<>]*)>([^<]*)/g)) {
    if (namesCatalog(attributesOf(parameters).get("rel"))) return target;
  }
  return null;
}

function linkInPage(page: string): string | null {
  // Comments and scripts are matched whole, so that a link inside one is passed over.
  const parts = /<!--[\s\S]*?(?:-->|$)|<script\b[\s\S]*?(?:<\/script|$)|<link\s([^<>]*)/gi;
  for (const [, inside] of page.matchAll(parts)) {
    const attributes = attributesOf(inside ?? "");
    const href = attributes.get("href");
    if (href && namesCatalog(attributes.get("rel"))) return href.replaceAll("&amp;", "&");
  }
  return null;
}

/** Null when it is no URL. A fragment is never sent, so it is no part of a document's address. */
export function resolved(reference: string, base: string | null): string | null {
  if (!URL.canParse(reference, base ?? undefined)) return null;
  return new URL(reference, base ?? undefined).href.replace(/#.*/, "");
}

export interface CatalogSearch {
  /** Those that the site advertises, then the well-known one if it is there. */
  places: CatalogPlace[];
  misses: Miss[];
}

async function search(reader: Reader, origin: string): Promise<CatalogSearch> {
  const request = { method: "GET", headers: { accept: "text/html" } } as const;
  const home = await reader.exchange(new URL(origin), request, true);
  const places: CatalogPlace[] = [];
  const advertised =
    "head" in home &&
    ([
      ["link_header", linkInHeader(home.link ?? "")],
      ["link_element", linkInPage(new TextDecoder().decode(home.bytes))],
    ] as const);
  for (const [route, reference] of advertised || []) {
    const url = reference === null ? null : resolved(reference, "head" in home ? home.head.url : null);
    if (url === null || places.some((place) => place.url === url)) continue;
    places.push({ url, route });
    if (holdsCatalog(await reader.sharedDocument(url, CATALOG_TYPE))) return { places, misses: [] };
  }
  const url = origin + CATALOG_PATH;
  const fetched = await reader.sharedDocument(url, CATALOG_TYPE);
  if (holdsCatalog(fetched)) return { places: [...places, { url, route: "well_known" }], misses: [] };
  return { places, misses: [missAt(url, fetched)] };
}

/** By the home page's `Link` header, then its `<link>` element, then the well-known path. */
export function findCatalog(reader: Reader, origin: string): Promise<CatalogSearch> {
  const isSure = ({ misses }: CatalogSearch): boolean => misses.every((miss) => miss.isSure);
  return reader.sharing(origin, "catalog-search", () => search(reader, origin), isSure);
}
