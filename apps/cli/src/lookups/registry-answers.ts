import { resolve } from "node:path";
import { closestUrls, hostOf, looseUrl, messageOf } from "@mcp-trust/core";
import type { RegistryAnswer } from "@mcp-trust/engine";
import {
  type Listing,
  listingFacts,
  type OsvAnswers,
  queriesFor,
  RegistryApi,
  walkFile,
  walkRegistry,
} from "@mcp-trust/sources";
import type { Settings } from "../command-line/settings.ts";
import { probeOptions } from "../wiring/probe-options.ts";
import { noteSpelling } from "./listed-spelling.ts";
import { askOsv } from "./package-answers.ts";

/** The registry has no look-up by URL, so all of it is read. */
async function listingsOf(urls: Set<string>, registry: string, settings: Settings): Promise<Listing[]> {
  const { egress } = probeOptions(settings);
  const api = /^https?:\/\//i.test(registry)
    ? new RegistryApi(registry, egress, new AbortController().signal)
    : null;
  const found: Listing[] = [];
  try {
    for await (const { listings } of api ? walkRegistry(api, null) : walkFile(resolve(registry))) {
      if (listings.some(({ isBareUrl }) => isBareUrl))
        throw new Error("a config or a list of URLs is no registry listing");
      found.push(
        ...listings.filter(({ remotes }) => remotes.some(({ normalised }) => urls.has(looseUrl(normalised)))),
      );
    }
    return found;
  } finally {
    api?.close();
  }
}

/** Unlike the crawler, a check asks OSV only when told to. */
async function advisoriesFor(listings: Listing[], settings: Settings): Promise<OsvAnswers> {
  if (settings.osv === null) return new Map();
  const queries = queriesFor(listings.map(({ entry }) => entry.server));
  const answers = await askOsv([...queries.values()], settings.osv, settings);
  return new Map([...queries.keys()].map((key, at) => [key, answers[at] ?? null]));
}

/** By URL. A walk that fails proves nothing, so then no URL is called unlisted. */
export async function askRegistry(
  urls: string[],
  registry: string,
  settings: Settings,
): Promise<Map<string, RegistryAnswer>> {
  try {
    const listings = await listingsOf(new Set(urls.map(looseUrl)), registry, settings);
    const answers = await advisoriesFor(listings, settings);
    const listedUrls = listings.flatMap(({ remotes }) =>
      remotes.map(({ normalised }) => ({ url: normalised })),
    );
    const factsFor = (url: string) => {
      const listed = closestUrls([{ shown: url }], listedUrls)[0]?.url ?? url;
      noteSpelling(url, listed);
      return listings
        .filter(({ remotes }) => remotes.some(({ normalised }) => normalised === listed))
        .map((listing) => listingFacts(listing, hostOf(new URL(url)), answers));
    };
    return new Map(urls.map((url) => [url, { listings: factsFor(url) }]));
  } catch (error) {
    return new Map(urls.map((url) => [url, { notChecked: messageOf(error) }]));
  }
}
