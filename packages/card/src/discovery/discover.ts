import { asObject, plural } from "@mcp-trust/core";
import { remotesNaming, remotesOf } from "../remotes.ts";
import {
  type Body,
  type CardSeen,
  type CatalogSeen,
  type Discovery,
  type Fetched,
  objectIn,
} from "../seen.ts";
import { CARD_TYPE, CATALOG_TYPE, mediaTypeOf, reservedUrl } from "../standard.ts";
import { type Entry, inlineCard, MAX_CARDS, openCatalogs } from "./catalog-entries.ts";
import {
  hasDocument,
  holdsCard,
  holdsDraftCard,
  isConclusive,
  looksLikeCatalog,
  missAt,
} from "./documents.ts";
import { type CatalogPlace, findCatalog } from "./find-catalog.ts";
import { askAsBrowser } from "./hosting.ts";
import { followLinks, linkOf, unaskedLinks } from "./links.ts";
import type { Plan } from "./plan.ts";
import type { Reader } from "./reader.ts";

/** How many of a catalog's cards the index fetches, looking for the one of an endpoint. */
const CANDIDATES = 5;

interface Search {
  reader: Reader;
  plan: Plan;
  found: Discovery;
}

function miss({ found }: Search, url: string, fetched: Fetched): null {
  if (!found.misses.some((one) => one.url === url)) found.misses.push(missAt(url, fetched));
  return null;
}

async function hostedCard(search: Search, url: string, route: CardSeen["route"]): Promise<CardSeen | null> {
  const { reader, found } = search;
  const known = found.cards.find((card) => card.subject === url);
  if (known) return known;
  const fetched = await reader.document(url, CARD_TYPE);
  const isCard = route === "reserved" ? holdsCard(fetched) : hasDocument(fetched);
  if (!isCard || "failure" in fetched) return miss(search, url, fetched);
  const { body, ...plain } = fetched;
  const hosting = await askAsBrowser(reader, url, plain);
  const card = { subject: url, home: url, body, route, hosting, listedAs: null };
  found.cards.push(card);
  return card;
}

async function catalogAt(search: Search, { url, route }: CatalogPlace): Promise<CatalogSeen | null> {
  const fetched = await search.reader.sharedDocument(url, CATALOG_TYPE);
  if ("failure" in fetched || !isConclusive(fetched.status)) return miss(search, url, fetched);
  const { body, ...head } = fetched;
  // The site has promised a catalog here, so whatever else answers is a broken one.
  const broken: Body = { kind: "malformed", problem: missAt(url, fetched).why };
  return {
    subject: url,
    home: head.url,
    body: hasDocument(fetched) ? body : broken,
    route,
    head,
    entries: [],
  };
}

async function catalogsOf(search: Search, given: string | undefined): Promise<Entry[]> {
  const { reader, plan, found } = search;
  const { places, misses } = given
    ? { places: [{ url: given, route: "given" } as const], misses: [] }
    : await findCatalog(reader, new URL(plan.url).origin);
  found.misses.push(...misses);
  const roots: CatalogSeen[] = [];
  for (const place of places) roots.push(...[(await catalogAt(search, place)) ?? []].flat());
  const fetchNested = async (entry: Entry): Promise<CatalogSeen | null> => {
    const nested = await catalogAt(search, { url: entry.url ?? "", route: "nested" });
    if (nested?.head) entry.seen.link = linkOf(entry, nested.head);
    return nested?.head?.status === 200 ? nested : null;
  };
  const opened = await openCatalogs(roots, "the index does not follow it", fetchNested);
  found.catalogs = opened.catalogs;
  found.notChecked.push(...opened.notChecked);
  return opened.entries;
}

async function takeCard(search: Search, entry: Entry): Promise<void> {
  if (entry.data !== undefined) search.found.cards.push(inlineCard(entry));
  else if (entry.url !== null) {
    const card = await hostedCard(search, entry.url, "catalog");
    if (card) card.listedAs ??= entry.identifier;
  }
}

async function everyCard(search: Search, entries: Entry[]): Promise<void> {
  let left = 0;
  for (const entry of entries) {
    const isOver =
      search.found.cards.length >= MAX_CARDS || (entry.data === undefined && search.reader.spent);
    if (isOver) left++;
    else await takeCard(search, entry);
  }
  const why = search.reader.spent ?? `our limit of ${MAX_CARDS} cards was reached`;
  if (left > 0) giveUp(search, `${plural(left, "more card")} in the catalog`, why);
}

function giveUp({ found, plan }: Search, what: string, why: string): void {
  found.notChecked.push(`${what}: ${why}`);
  found.misses.push({ url: plan.url, why, isSure: false, kind: "limit" });
}

function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** The card whose remotes name the endpoint. Inline ones cost no request, and near URLs are likeliest. */
async function ownCard(search: Search, entries: Entry[], endpoint: string): Promise<void> {
  const { reader, plan } = search;
  const nearness = ({ data, url }: Entry): number =>
    data === undefined ? sharedStart(endpoint, url ?? "") : Number.MAX_SAFE_INTEGER;
  let asked = 0;
  for (const entry of entries.toSorted((a, b) => nearness(b) - nearness(a))) {
    if (entry.data === undefined && entry.url !== null) {
      const why =
        reader.spent ?? (!plan.isThorough && asked++ === CANDIDATES && "the index reads only a few");
      if (why) return giveUp(search, "the rest of the catalog's cards", why);
      const fetched = await reader.sharedDocument(entry.url, CARD_TYPE);
      entry.seen.link = linkOf(entry, fetched);
      if (hasDocument(fetched)) entry.seen.card = objectIn(fetched.body);
      else miss(search, entry.url, fetched);
    }
    if (remotesNaming(entry.seen.card, endpoint).length > 0) return takeCard(search, entry);
  }
  const [sole, second] = entries;
  if (sole && !second && remotesOf(sole.seen.card).length === 0) return takeCard(search, sole);
  if (plan.isThorough) await everyCard(search, entries);
}

/** Ties the entries to the cards that were read, by whichever route. */
function matchEntries({ reader, found }: Search, entries: Entry[]): void {
  for (const entry of entries) {
    const fetched = entry.url === null ? undefined : reader.known(entry.url);
    if (fetched) entry.seen.link = linkOf(entry, fetched);
    if (fetched && hasDocument(fetched)) entry.seen.card ??= objectIn(fetched.body);
    for (const card of found.cards) {
      const name = objectIn(card.body)?.name;
      const isIt = card.subject === entry.url || (name !== undefined && name === entry.seen.card?.name);
      if (isIt) card.listedAs ??= entry.identifier;
    }
  }
}

async function draftUrls({ reader, plan }: Search): Promise<string[] | null> {
  const urls: string[] = [];
  let isSure = plan.draftPaths.length > 0;
  for (const path of plan.draftPaths) {
    const { href } = new URL(path, plan.url);
    const fetched = await reader.document(href, CARD_TYPE);
    if (holdsDraftCard(fetched)) urls.push(href);
    else isSure &&= missAt(href, fetched).isSure;
  }
  return isSure || urls.length > 0 ? urls : null;
}

/** Reads the URL that was given as a document. True when it is a catalog. */
async function givenDocument(search: Search): Promise<boolean> {
  const { url, kind } = search.plan;
  const fetched = await search.reader.document(url, `${CARD_TYPE}, ${CATALOG_TYPE}`);
  if (hasDocument(fetched)) {
    const isLabelled = mediaTypeOf(fetched.headers["content-type"]) === CATALOG_TYPE;
    const isNamed = new URL(url).pathname.endsWith("/ai-catalog.json");
    if (isLabelled || isNamed || looksLikeCatalog(objectIn(fetched.body) ?? {})) return true;
  }
  if (kind === "document" || holdsCard(fetched)) await hostedCard(search, url, "given");
  return false;
}

/** Finds the cards and catalogs that a plan leads to. It sends GET and OPTIONS alone, and judges nothing. */
export async function discover(reader: Reader, plan: Plan): Promise<Discovery> {
  const { url, kind, cardUrl } = plan;
  const found: Discovery = {
    target: url,
    isFile: false,
    endpoint: kind === "endpoint" || kind === "unsure" || (kind === "domain" && cardUrl) ? url : null,
    answered: false,
    cards: [],
    catalogs: [],
    misses: [],
    draftUrls: null,
    notChecked: [],
  };
  const search = { reader, plan, found };

  if (cardUrl) await hostedCard(search, cardUrl, "given");
  else if (kind !== "document") await hostedCard(search, reservedUrl(url), "reserved");
  const mayBeDocument = !cardUrl && found.cards.length === 0 && (kind === "document" || kind === "unsure");
  const isCatalog = mayBeDocument && (await givenDocument(search));
  if (isCatalog || (mayBeDocument && found.cards.length > 0)) found.endpoint = null;

  const entries = await catalogsOf(search, plan.catalogUrl ?? (isCatalog ? url : undefined));
  found.draftUrls = await draftUrls(search);
  const listed = entries.filter(({ type }) => type === CARD_TYPE);
  for (const { seen, data } of listed) if (data !== undefined) seen.card = asObject(data);
  if (isCatalog || (kind === "domain" && !cardUrl)) await everyCard(search, listed);
  else if (found.endpoint && !cardUrl && found.cards.length === 0) await ownCard(search, listed, url);
  if (kind === "domain" && !cardUrl && found.cards.length === 0) {
    await hostedCard(search, reservedUrl(new URL("/mcp", url).href), "reserved");
  }

  if (plan.isThorough) {
    for (const { url: other } of listed) if (other && !reader.spent) await reader.document(other, CARD_TYPE);
    await followLinks(reader, entries);
    found.notChecked.push(...unaskedLinks(entries));
  }
  matchEntries(search, listed);
  return { ...found, answered: reader.answered };
}
