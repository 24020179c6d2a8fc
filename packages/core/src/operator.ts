import { getDomain } from "tldts";

/** The most probes that one operator gets at once, from the crawler and the preflight together. */
export const PROBES_PER_OPERATOR = 3;

/**
 * Who runs a host, as far as its name tells: its registrable domain, by the public suffix list with
 * its private section and by `sharedSuffixes`. An address, or a name that is itself a suffix, stands alone.
 */
export function operatorOf(host: string, sharedSuffixes: string[]): string {
  const listed = getDomain(host, { allowPrivateDomains: true, extractHostname: false }) ?? host;
  const labels = host.split(".");
  const tenants = sharedSuffixes
    .filter((suffix) => `.${host}`.endsWith(`.${suffix}`))
    .map((suffix) => labels.slice(-1 - suffix.split(".").length).join("."));
  return tenants.reduce((longest, name) => (name.length > longest.length ? name : longest), listed);
}
