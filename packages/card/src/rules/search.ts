import { fail, notApplicable, type Outcome, pass, plural, redactCredentials, unknown } from "@mcp-trust/core";
import { addressOf, remotesNaming, remotesOf } from "../remotes.ts";
import { type CardSeen, type CatalogSeen, type Discovery, type Miss, objectIn } from "../seen.ts";
import { CARD_TYPE, CATALOG_PATH, reservedUrl } from "../standard.ts";
import { someOf } from "../validation/validate.ts";
import { type CardRule, spec } from "./rule.ts";

const CARD_ROUTES: Record<CardSeen["route"], string> = {
  given: "at the URL that was given",
  reserved: "at the reserved path",
  catalog: "through the catalog",
  inline: "inline in the catalog",
  file: "in the file",
};
const CATALOG_ROUTES: Record<CatalogSeen["route"], string> = {
  given: "at the URL that was given",
  link_header: "by the home page's Link header",
  link_element: "by the home page's <link> element",
  well_known: "at the well-known path",
  nested: "in another catalog",
  file: "in the file",
};

/** A host other than the target's is not named: it may have asked never to be. */
function tried(misses: Miss[], { target, isFile }: Discovery): string {
  const place = (url: string): string => {
    const { origin, pathname } = new URL(url);
    return origin === new URL(target).origin ? redactCredentials(pathname) : "a URL on another host";
  };
  return someOf(misses.map(({ url, why }) => (isFile ? why : `${place(url)}: ${why}`)));
}

/** Absence is a failure only when every place gave a sure answer. */
function notFound(found: Discovery, detail: string): Outcome {
  const doubts = found.misses.filter(({ isSure }) => !isSure);
  return doubts.length > 0 ? unknown(tried(doubts, found)) : fail(detail);
}

function cardFound(found: Discovery): Outcome {
  const { cards, misses, endpoint } = found;
  const [first] = cards;
  if (!first) return notFound(found, tried(misses, found) || "the catalog lists none");
  const routes = [...new Set(cards.map(({ route }) => CARD_ROUTES[route]))].join(" and ");
  const isListed = first.route === "catalog" || first.route === "inline";
  const isOthers =
    endpoint !== null && isListed && remotesNaming(objectIn(first.body), endpoint).length === 0;
  return pass(
    `${plural(cards.length, "card")} ${routes}${isOthers ? "; no remote names this endpoint" : ""}`,
  );
}

function atDraftPaths({ draftUrls, cards, endpoint, isFile }: Discovery): Outcome {
  if (draftUrls === null)
    return isFile ? notApplicable("a file has no location") : unknown("the draft paths were not read");
  if (draftUrls.length === 0) return pass("there is none");
  const named = remotesOf(cards[0] ? objectIn(cards[0].body) : null).map(addressOf);
  const server = endpoint ?? named.find((url) => url !== null);
  const place = server ? reservedUrl(server) : "your endpoint's URL followed by /server-card";
  const fix = `Move it to ${place}, in the v1 format, and list that URL in ${CATALOG_PATH}.`;
  return { ...fail(`a card is at ${draftUrls.join(" and ")}, where clients need not look`), fix };
}

export const searchRules: CardRule<Discovery>[] = [
  {
    id: "card.found",
    level: "warn",
    title: "There is a Server Card",
    fix: `Serve one at your endpoint's URL followed by /server-card, as ${CARD_TYPE}, or list it in ${CATALOG_PATH}.`,
    spec: spec.discovery("Hosted Server Card Location"),
    judge: cardFound,
  },
  {
    id: "card.legacy-location",
    level: "info",
    title: "No card is at a draft path",
    fix: "Move it to your endpoint's URL followed by /server-card.",
    spec: spec.discovery("Alternatives considered"),
    judge: atDraftPaths,
  },
  {
    id: "catalog.found",
    level: "info",
    title: "There is an AI Catalog",
    fix: `To be found from your domain alone, list your cards in ${CATALOG_PATH}.`,
    spec: spec.catalog("Link Relation Discovery"),
    judge(found) {
      const catalog = found.catalogs.find(({ body }) => objectIn(body)) ?? found.catalogs[0];
      if (catalog) return pass(CATALOG_ROUTES[catalog.route]);
      if (found.isFile) return notApplicable("the file is a card");
      return notFound(found, "none is linked or at the well-known path");
    },
  },
];
