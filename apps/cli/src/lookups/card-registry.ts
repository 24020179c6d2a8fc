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
  const unread: ListingBatch["odd"] = [];
  try {
    // Any other text is no registry name, and could climb out of the API's path.
    const asked = names.filter((name) => /^[\w.-]{1,200}\/[\w.-]{1,200}$/.test(name));
    for await (const { listings, odd } of api ? walkNames(api, asked) : walkFile(resolve(registry))) {
      unread.push(...odd);
      found.push(...listings.filter(({ name, status }) => names.includes(name) && status !== "deleted"));
    }
    return (name) => {
      const server = found.find((listing) => listing.name === name)?.entry.server ?? null;
      const problem = unread.find((entry) => entry.name === name)?.problem;
      return !server && problem ? { skipped: `its registry entry cannot be read: ${problem}` } : { server };
    };
  } catch (error) {
    return () => ({ skipped: messageOf(error) });
  } finally {
    api?.close();
  }
}
