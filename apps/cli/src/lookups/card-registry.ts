import { resolve } from "node:path";
import type { RegistryEntry } from "@mcp-trust/card";
import { messageOf } from "@mcp-trust/core";
import type { EgressOptions } from "@mcp-trust/egress";
import { type ListingBatch, RegistryApi, walkFile, walkNames } from "@mcp-trust/sources";

/** The current entry of each name, from a registry's API or a saved file. */
export async function lookUpNames(
  names: string[],
  registry: string,
  egress: EgressOptions,
): Promise<(name: string) => RegistryEntry> {
  const isApi = /^https?:\/\//i.test(registry);
  const api = isApi ? new RegistryApi(registry, egress, new AbortController().signal) : null;
  const found: ListingBatch["listings"] = [];
  try {
    // Any other text is no registry name, and could climb out of the API's path.
    const asked = names.filter((name) => /^[\w.-]{1,200}\/[\w.-]{1,200}$/.test(name));
    for await (const { listings } of api ? walkNames(api, asked) : walkFile(resolve(registry))) {
      found.push(...listings.filter(({ name, status }) => names.includes(name) && status !== "deleted"));
    }
    return (name) => ({ server: found.find((listing) => listing.name === name)?.entry.server ?? null });
  } catch (error) {
    return () => ({ skipped: messageOf(error) });
  } finally {
    api?.close();
  }
}
