import {
  addressOf,
  type CardSeen,
  type Context,
  type Discovery,
  type DiscoveryOptions,
  type DiscoveryReport,
  type DiscoveryTarget,
  discover,
  discoverInFile,
  judgeDiscovery,
  limitsOf,
  objectIn,
  overFetch,
  planFor,
  Reader,
  type RegistryEntry,
  remotesOf,
} from "@mcp-trust/card";
import { asString, hostOf, isLoopback, masked, typedUrl } from "@mcp-trust/core";
import { type EgressOptions, Visit } from "@mcp-trust/egress";
import { cardClient, probeLive } from "@mcp-trust/probe";
import { urlIn } from "@mcp-trust/sources/pasted";
import { parse } from "tldts";

export interface CardCheckOptions extends Omit<DiscoveryOptions, "onlyNet" | "rawStatus"> {
  egress: EgressOptions;
  registryName?: string;
  /** Asks a registry about the cards' names. */
  lookUp?(names: string[]): Promise<(name: string) => RegistryEntry>;
}

/** Tenants of a hosting domain are sites of their own, and so is each origin outside the public DNS. */
function siteOf(url: string): string {
  const { domain, isIcann, isPrivate } = parse(hostOf(new URL(url)), { allowPrivateDomains: true });
  return domain && (isIcann || isPrivate) ? domain : new URL(url).origin;
}

/** A card must not be able to aim our POSTs at someone else. */
export function endpointOf(card: CardSeen, { endpoint, target }: Discovery): string | null {
  if (endpoint) return endpoint;
  const { home, route, body } = card;
  if (home === null) return null;
  const named = remotesOf(objectIn(body)).flatMap((remote) => addressOf(remote) ?? []);
  const own = named.find(
    (url) => url === target || (siteOf(url) === siteOf(home) && !url.includes("REDACT")),
  );
  return own ?? (route === "reserved" ? home.replace(/\/server-card$/, "") : null);
}

async function connectOnce(
  visit: Visit,
  found: Discovery,
  options: CardCheckOptions,
): Promise<Context["liveOf"]> {
  if (!options.transport) return () => ({ skipped: "it needs --transport" });
  const chosen = found.cards.find((card) => endpointOf(card, found));
  const endpoint = chosen && endpointOf(chosen, found);
  const live = endpoint && (await probeLive(visit, endpoint, objectIn(chosen.body), limitsOf(options)));
  return (card) => {
    if (live && card === chosen) return live;
    return endpointOf(card, found)
      ? { skipped: "we connect once, and did so for another card; give this one's URL" }
      : { skipped: "no remote is on the card's own site; give the endpoint's URL" };
  };
}

async function judged(found: Discovery, liveOf: Context["liveOf"], options: CardCheckOptions) {
  const names = found.cards.flatMap(({ body }) => asString(objectIn(body)?.name) ?? []);
  const registryOf = names.length > 0 ? await options.lookUp?.([...new Set(names)]) : undefined;
  return judgeDiscovery(found, {
    ...options,
    liveOf,
    registryOf: registryOf ?? (() => ({ skipped: "it needs --registry" })),
  });
}

async function checkOnce(
  target: DiscoveryTarget | string,
  options: CardCheckOptions,
): Promise<DiscoveryReport> {
  const { plan, typed } = planFor(target);
  const limits = limitsOf(options);
  const visit = new Visit({ ...options.egress, trustedOrigin: typed.map(({ url }) => new URL(url).origin) });
  try {
    const client = options.fetch ? overFetch(options.fetch, typed) : cardClient(visit);
    const found = await discover(new Reader(client, limits), plan);
    return typed.reduce(masked, await judged(found, await connectOnce(visit, found, options), options));
  } finally {
    visit.close();
  }
}

/** Every rule, on what a URL or a domain leads to. */
export async function checkCards(
  given: DiscoveryTarget,
  options: CardCheckOptions,
): Promise<DiscoveryReport> {
  // A program may pass anything, which the plan then refuses by name.
  const read = <Url>(url: Url): Url | string => (typeof url === "string" ? urlIn(url) : url);
  const target = {
    mcpUrl: read(given?.mcpUrl),
    cardUrl: read(given?.cardUrl),
    catalogUrl: read(given?.catalogUrl),
  };
  const report = await checkOnce(target, options);
  const { mcpUrl } = target;
  // A server on this machine, named without a scheme, is more often plain http.
  const mayBePlain = !mcpUrl.includes("://") && isLoopback(typedUrl(mcpUrl)?.url ?? "");
  if (report.answered || !mayBePlain) return report;
  return checkOnce({ ...target, mcpUrl: `http://${mcpUrl.trim()}` }, options);
}

export async function checkCardFile(
  name: string,
  content: Parameters<typeof discoverInFile>[1],
  options: CardCheckOptions,
): Promise<DiscoveryReport> {
  return judged(
    await discoverInFile(name, content),
    () => ({ skipped: "the card is not hosted yet" }),
    options,
  );
}
