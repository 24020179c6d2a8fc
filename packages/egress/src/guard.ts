import { isIPv4 } from "node:net";
import { hostOf } from "@mcp-trust/core";
import { destinationOf, inNetworks, type Network, nonPublicRange } from "./addresses.ts";
import { type Resolve, resolveBySystem, resolveInDns } from "./dns.ts";
import { EgressError } from "./failure.ts";

export interface GuardPolicy {
  /** When not empty: these networks alone, on any port. */
  onlyNet: readonly Network[];
  /** An origin, or several, that whoever runs us typed. It may be local or private, on any port. */
  trustedOrigin?: string | string[];
  /** Only for a notice, which goes to the chat or webhook host that its user named. */
  allowsWebhookHosts?: boolean;
  isOptedOut?: (host: string) => Promise<boolean>;
  /** Asked before each request, since a URL can opt out while its host stays. */
  isUrlOptedOut?: (url: URL) => Promise<boolean>;
  resolve?: Resolve;
}

const PORTS = new Set(["", "80", "443", "8080", "8443"]);

/** A request to one of these posts a message or rings a wakeup for whoever listed the URL. */
const WEBHOOK_HOSTS = [
  "hooks.slack.com",
  "discord.com",
  "discordapp.com",
  "api.telegram.org",
  "chat.googleapis.com",
  "webhook.office.com",
  "hooks.zapier.com",
  "maker.ifttt.com",
  "ntfy.sh",
  "webhook.site",
  "m.pipedream.net",
  "requestbin.com",
  "requestcatcher.com",
  "burpcollaborator.net",
  "oastify.com",
  "interact.sh",
];

export function isUnder(host: string, domain: string): boolean {
  return host === domain || host.endsWith(`.${domain}`);
}

function barred(reason: string): EgressError {
  return new EgressError("barred", reason);
}

export function addressesOf(host: string, policy: GuardPolicy, local: boolean, signal: AbortSignal) {
  const literal = host.replace(/^\[|\]$/g, "");
  if (literal !== host || isIPv4(literal)) return [literal];
  if (isUnder(host, "localhost")) return ["127.0.0.1"];
  // Only the system resolver knows /etc/hosts and search domains, which private names rely on.
  return (policy.resolve ?? (local ? resolveBySystem : resolveInDns))(host, signal);
}

export function isTrusted(url: URL, policy: GuardPolicy): boolean {
  return [policy.trustedOrigin].flat().includes(url.origin);
}

/** The part of the guard that needs no address. */
export async function refuseBarredUrl(url: URL, policy: GuardPolicy): Promise<void> {
  const host = hostOf(url);
  const takesAnyPort = policy.onlyNet.length > 0 || isTrusted(url, policy);
  if (url.protocol !== "https:" && url.protocol !== "http:") throw barred("only http and https are probed");
  if (url.username || url.password) throw barred("the URL carries a credential");
  if (!takesAnyPort && !PORTS.has(url.port)) throw barred(`port ${url.port} is not probed`);
  if (!policy.allowsWebhookHosts && WEBHOOK_HOSTS.some((domain) => isUnder(host, domain)))
    throw barred("it is a webhook or chat host");
  if (await policy.isOptedOut?.(host)) throw barred("the host is not to be contacted");
}

/** The addresses that may be dialled for a URL. One barred answer among them bars the host. */
export async function vet(url: URL, policy: GuardPolicy, signal: AbortSignal): Promise<string[]> {
  await refuseBarredUrl(url, policy);
  const confined = policy.onlyNet.length > 0;
  const trusted = isTrusted(url, policy);
  const addresses = await addressesOf(hostOf(url), policy, confined || trusted, signal);
  for (const address of addresses) {
    const isInside = [address, destinationOf(address)].some((one) => inNetworks(one, policy.onlyNet));
    if (confined && !isInside) throw barred("its address is outside only-net");
    const range = confined || trusted ? null : nonPublicRange(address);
    if (range) throw barred(`its address is not public (${range})`);
  }
  return addresses;
}
