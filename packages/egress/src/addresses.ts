import ipaddr from "ipaddr.js";

export type Network = [ipaddr.IPv4 | ipaddr.IPv6, number];

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

/** The standard prefixes of NAT64. A DNS64 resolver gives every IPv4 host an address in one. */
const NAT64 = ["64:ff9b::/96", "64:ff9b:1::/96"].map((prefix) => ipaddr.parseCIDR(prefix));

/** Blocks that hold no public address, so that a range inside one cannot either. */
const PRIVATE_BLOCKS = [
  "10.0.0.0/8",
  "100.64.0.0/10",
  "127.0.0.0/8",
  "169.254.0.0/16",
  "172.16.0.0/12",
  "192.168.0.0/16",
  "198.18.0.0/15",
  "::1/128",
  "fc00::/7",
  "fe80::/10",
].map((block) => ipaddr.parseCIDR(block));

function within(address: ipaddr.IPv4 | ipaddr.IPv6, network: Network): boolean {
  return address.kind() === network[0].kind() && address.match(network);
}

/** A CIDR, or a single address. Null for anything else, such as the octal and short forms. */
export function parseNetwork(text: string): Network | null {
  const [address = "", bits] = text.split("/");
  const isIpv4 = ipaddr.IPv4.isValidFourPartDecimal(address);
  if (!isIpv4 && !ipaddr.IPv6.isValid(address)) return null;
  const cidr = bits === undefined ? `${address}/${isIpv4 ? 32 : 128}` : text;
  return ipaddr.isValidCIDR(cidr) ? ipaddr.parseCIDR(cidr) : null;
}

export function inNetworks(address: string, networks: readonly Network[]): boolean {
  const parsed = ipaddr.parse(address);
  return networks.some((network) => within(parsed, network));
}

/** True when the list is not empty and no address in it is public. */
export function holdsNoPublicAddress(networks: readonly Network[]): boolean {
  const isPrivate = ([base, bits]: Network): boolean =>
    PRIVATE_BLOCKS.some((block) => bits >= block[1] && within(base, block));
  return networks.length > 0 && networks.every(isPrivate);
}

/** Where a connection to this address arrives: for one of NAT64, at the IPv4 address inside it. */
export function destinationOf(address: string): string {
  return inNetworks(address, NAT64) ? ipaddr.parse(address).toByteArray().slice(-4).join(".") : address;
}

/** The name of the range that the address leads to, or null when it is public unicast. */
export function nonPublicRange(address: string): string | null {
  const parsed = ipaddr.parse(destinationOf(address));
  const range = parsed.range();
  if (range !== "unicast") return range;
  // The library calls unassigned IPv6 space unicast, including ::7f00:1.
  return parsed.kind() === "ipv6" && !within(parsed, GLOBAL_IPV6) ? "reserved" : null;
}

/** An address as a socket or a proxy writes it, perhaps with a port or mapped into IPv6. Null for other text. */
export function plainAddress(written: string): string | null {
  const text = written.trim().replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2");
  const isValid = ipaddr.IPv4.isValidFourPartDecimal(text) || ipaddr.IPv6.isValid(text);
  return isValid ? ipaddr.process(text).toString() : null;
}

/** What counts as one caller: an IPv4 address, or the /64 that an IPv6 one is free to move about in. */
export function callerNetwork(address: string): string {
  const parsed = ipaddr.parse(address);
  return parsed.kind() === "ipv4" ? address : parsed.toByteArray().slice(0, 8).join();
}
