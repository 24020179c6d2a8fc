import type { KnownEndpoint, NamedUrl, Reach } from "@mcp-trust/store/optout";
import { SHARED_ABOVE } from "../limits.ts";
import type { NamedHost } from "../reading/targets.ts";

/** A publisher is a registry namespace: the part of a name before its slash. */
export function isShared(endpoints: KnownEndpoint[]): boolean {
  const current = endpoints.filter(({ hasLeft }) => !hasLeft);
  const publishers = new Set(current.flatMap(({ names }) => names.map((name) => name.split("/")[0])));
  return publishers.size > 1 || current.length > SHARED_ABOVE;
}

/** What a mail can take out without proof. */
export function reachOf(listed: KnownEndpoint[], named: NamedUrl[]): Reach {
  if (listed.length === 0) return "unlisted";
  if (!isShared(listed)) return "host";
  return named.length > 0 ? "urls" : "shared";
}

/** A listed host is asked where it is listed, over https if it can be: the sender has no say in that. */
export function proofOriginOf({ listed, origin }: Pick<NamedHost, "listed" | "origin">): string {
  const origins = listed
    .filter(({ url }) => /^https?:/.test(url) && URL.canParse(url))
    .map(({ url }) => new URL(url).origin)
    .sort((a, b) => a.length - b.length);
  return origins.find((one) => one.startsWith("https:")) ?? origins[0] ?? origin;
}
