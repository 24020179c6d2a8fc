import type { Socket } from "node:net";
import { isLoopback } from "@mcp-trust/core";
import { callerNetwork, inNetworks, type Network, plainAddress } from "@mcp-trust/egress/addresses";
import type { Context } from "hono";

function socketOf(c: Context): Socket | undefined {
  return c.env?.incoming?.socket;
}

/** Anyone can write `X-Forwarded-For`, so it is read from the right, and only as far as our own proxies wrote it. */
export function callerOf(c: Context, proxies: readonly Network[]): string {
  const forwarded = c.req.header("x-forwarded-for")?.split(",") ?? [];
  let address = plainAddress(socketOf(c)?.remoteAddress ?? "");
  while (address !== null && inNetworks(address, proxies)) {
    const before = plainAddress(forwarded.pop() ?? "");
    if (before === null) break;
    address = before;
  }
  return address === null ? "unknown" : callerNetwork(address);
}

/**
 * Why a request is refused, or null. A web page must not be able to make a visitor's own index send
 * probes, whether from its own origin or by pointing its name at this machine.
 */
export function whyForeign(c: Context, publicUrl: string | null): string | null {
  const asked = new URL(c.req.url);
  const ownHost = publicUrl && new URL(publicUrl).host;
  const local = plainAddress(socketOf(c)?.localAddress ?? "") ?? "";
  const cameByLoopback = local === "::1" || local.startsWith("127.");
  if (cameByLoopback && !isLoopback(asked.href) && asked.host !== ownHost) {
    return "the Host is not ours: behind a proxy, set --public-url";
  }
  const origin = c.req.header("origin");
  const isOwn =
    origin === undefined || (URL.canParse(origin) && [asked.host, ownHost].includes(new URL(origin).host));
  return isOwn ? null : "the Origin is not ours";
}
