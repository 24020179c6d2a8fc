import { getDomain } from "tldts";

/**
 * Whether a registry name's owner has proved a domain that the host lies in. The registry does not
 * check this, so anyone can list another party's URL.
 */
export function namespaceMatches(name: string, host: string): boolean {
  const domain = (name.split("/")[0] ?? "").toLowerCase().split(".").reverse().join(".");
  const site = (of: string): string | null => getDomain(of, { allowPrivateDomains: true });
  // Owning workers.dev says nothing about its tenants.
  return (
    (host === domain || host.endsWith(`.${domain}`)) && site(domain) !== null && site(domain) === site(host)
  );
}
