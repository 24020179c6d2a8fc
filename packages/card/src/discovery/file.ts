import { asObject, type Json } from "@mcp-trust/core";
import { type Body, type Discovery, objectIn } from "../seen.ts";
import { CARD_TYPE } from "../standard.ts";
import { withoutSecrets } from "../validation/secrets.ts";
import { inlineCard, MAX_CARDS, openCatalogs } from "./catalog-entries.ts";
import { looksLikeCatalog } from "./documents.ts";

const OFFLINE = "a file is checked with no network";

/** A card or catalog that is not deployed yet. Nothing that it names is asked. */
export async function discoverInFile(name: string, content: { value: Json } | { problem: string }) {
  const body: Body =
    "value" in content
      ? { kind: "json", ...withoutSecrets(content.value) }
      : { kind: "malformed", ...content };
  const document = { subject: name, home: null, body, route: "file" } as const;
  const value = objectIn(body) ?? {};
  const isCatalog = looksLikeCatalog(value) || (!("$schema" in value) && /catalog[^/\\]*$/i.test(name));
  const roots = isCatalog ? [{ ...document, head: null, entries: [] }] : [];
  const { catalogs, entries, notChecked } = await openCatalogs(roots, OFFLINE, null);

  const listed = entries.filter(({ type }) => type === CARD_TYPE);
  const inline = listed.filter(({ data }) => data !== undefined);
  for (const { seen, data } of inline) seen.card = asObject(data);
  const cards = inline.slice(0, MAX_CARDS).map(inlineCard);
  const isPartial = inline.length < listed.length;
  if (inline.length > MAX_CARDS) notChecked.push(`the inline cards past our limit of ${MAX_CARDS}`);
  if (isPartial) notChecked.push(`the cards that it lists by URL: ${OFFLINE}`);
  return {
    target: name,
    isFile: true,
    endpoint: null,
    answered: true,
    cards: isCatalog ? cards : [{ ...document, hosting: null, listedAs: null }],
    catalogs,
    misses: isPartial ? [{ url: name, why: OFFLINE, isSure: false, kind: "limit" }] : [],
    draftUrls: null,
    notChecked,
  } satisfies Discovery;
}
