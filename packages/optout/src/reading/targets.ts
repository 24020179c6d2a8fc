import { isIP } from "node:net";
import { normaliseUrl, parseHost } from "@mcp-trust/core";
import type { Queries } from "@mcp-trust/store";
import { type KnownEndpoint, knownById, knownByNames, knownOnHost } from "@mcp-trust/store/optout";
import { parse as parseDomain } from "tldts";
import type { Mention } from "./mentions.ts";

/** A host that somebody named. */
export interface NamedHost {
  host: string;
  /** All its endpoints in the index. None, if it is not listed. */
  listed: KnownEndpoint[];
  /** Those that were named one by one. */
  named: KnownEndpoint[];
  /** The origin as it was written, for a host that is not listed. */
  origin: string;
}

/** Each one costs look-ups, so a mail that is all links is not read to its end. */
export const MOST_MENTIONS = 200;

const RESERVED_DOMAIN = /\.(?:test|example|localhost|internal)$/;
const FILE_NAME = /^[^.]+\.(?:md|py|sh|rs|zip|mov)$/;
const REGISTRY_NAME = /^[\w-]+(?:\.[\w-]+)+\/[\w.-]+$/;
const REPORT_ID = /\/(?:trust\/(?:.*[/=])?|(?:endpoints|feeds)\/)([\da-f]{20})(?![\da-z])/i;
const HOST_PAGE = /\/trust\/(?:api\/)?(?:a2a|hosts)\/([^/?#]+?)(?:\.(?:html|json|atom|xml|svg))?(?:[/?#]|$)/i;
const COPIED_HOST_PAGE = /\/hosts\/([^/?#]+)\.html(?:[?#]|$)/;
const NAME_PAGE = /\/names\/([\w.~%-]+?)(?:\.(?:html|svg))?(?:[/?#]|$)/;

/** The registry name, in lower case, that a page's file name stands for. */
function nameOfKey(key: string): string {
  return key.replace(/__(?:2[d-f]|5f)|_|~/g, (code) =>
    code === "_" ? "" : decodeURIComponent(code.replace("__", "%").replace("~", "/")),
  );
}

export function asUrl(text: string): string {
  return text.includes("://") ? text : `https://${text}`;
}

/** The endpoints that a URL means: exactly, or else but for its scheme, letter case, last slash and query. */
export function endpointsAt(text: string, listed: KnownEndpoint[]): KnownEndpoint[] {
  const { shown } = normaliseUrl(asUrl(text));
  const loosely = (url: string): string => url.toLowerCase().replace(/^https?:\/\/|\/(?=\?|$)/g, "");
  const bare = loosely(shown.replace(/\?.*/, ""));
  const readings = [
    ({ url }: KnownEndpoint) => url === shown,
    ({ url }: KnownEndpoint) => loosely(url) === loosely(shown),
    ({ url }: KnownEndpoint) => loosely(url) === bare,
  ];
  return readings.map((fits) => listed.filter(fits)).find((found) => found.length > 0) ?? [];
}

/** Whether a word that the index does not know is meant as a host, and not as `node.js` or `README.md`. */
function looksLikeHost(host: string, text: string): boolean {
  const hasScheme = text.includes("://");
  if (isIP(host.replace(/^\[|\]$/g, ""))) return hasScheme;
  const { isIcann, domain } = parseDomain(host);
  return (RESERVED_DOMAIN.test(host) || Boolean(isIcann && domain)) && (hasScheme || !FILE_NAME.test(host));
}

/** Works out which hosts and endpoints the addresses in one text stand for. */
class Directory {
  readonly #db: Queries;
  readonly #ownHost: string | null;
  readonly #listed = new Map<string, KnownEndpoint[]>();
  readonly #byName: KnownEndpoint[];

  constructor(db: Queries, publicUrl: string | null, byName: KnownEndpoint[]) {
    this.#db = db;
    this.#ownHost = publicUrl && parseHost(publicUrl);
    this.#byName = byName;
  }

  async #onHost(host: string, text: string): Promise<NamedHost> {
    const listed = this.#listed.get(host) ?? (await knownOnHost(this.#db, host));
    this.#listed.set(host, listed);
    const origin = URL.canParse(asUrl(text)) ? new URL(asUrl(text)).origin : `https://${host}`;
    return { host, listed, named: endpointsAt(text, listed), origin };
  }

  async #ofEndpoints(endpoints: KnownEndpoint[]): Promise<NamedHost[]> {
    const found: NamedHost[] = [];
    for (const one of endpoints) found.push({ ...(await this.#onHost(one.host, one.host)), named: [one] });
    return found;
  }

  /** A static copy of the site may be served from anywhere, so the path decides. */
  async #ofOurPage(text: string): Promise<NamedHost[]> {
    const id = REPORT_ID.exec(text)?.[1]?.toLowerCase();
    if (id) return this.#ofEndpoints(await knownById(this.#db, id));
    const key = NAME_PAGE.exec(text)?.[1]?.replace(/%7e/gi, "~");
    if (key) return this.#ofEndpoints(await knownByNames(this.#db, [nameOfKey(key)]));
    const host = parseHost((HOST_PAGE.exec(text) ?? COPIED_HOST_PAGE.exec(text))?.[1] ?? "");
    return host === null ? [] : [await this.#onHost(host, host)];
  }

  async lookUp(text: string): Promise<NamedHost[]> {
    const hasName = ({ names }: KnownEndpoint): boolean =>
      names.some((name) => name.toLowerCase() === text.toLowerCase());
    const byName = this.#byName.filter(hasName);
    const host = parseHost(text);
    if (host === null) return this.#ofEndpoints(byName);
    const direct = await this.#onHost(host, text);
    // Anybody can choose a registry name, so one that reads like a listed URL must not stand in for it.
    if (direct.named.length > 0) return [direct];
    if (byName.length > 0) return this.#ofEndpoints(byName);
    const reported = await this.#ofOurPage(text);
    if (reported.length > 0 || host === this.#ownHost) return reported;
    return direct.listed.length > 0 || looksLikeHost(host, text) ? [direct] : [];
  }
}

/** 2 for an endpoint, 1 for a listed host, 0 for a likely host and -1 for nothing. */
function certaintyOf(found: NamedHost[]): number {
  return Math.max(-1, ...found.map(({ named, listed }) => (named.length > 0 ? 2 : Math.sign(listed.length))));
}

/** One entry to a host, in the order of first mention. */
export async function namedHosts(
  db: Queries,
  publicUrl: string | null,
  all: Mention[],
): Promise<NamedHost[]> {
  const mentions = all.slice(0, MOST_MENTIONS);
  const texts = mentions.flatMap(({ text, rejoined }) => [text, ...rejoined]);
  const names = texts.filter((text) => REGISTRY_NAME.test(text)).map((text) => text.toLowerCase());
  const directory = new Directory(db, publicUrl, names.length > 0 ? await knownByNames(db, names) : []);
  const hosts = new Map<string, NamedHost>();
  let joinedUpTo = -1;
  for (const { text, rejoined, line, startsLine } of mentions) {
    if (startsLine && line <= joinedUpTo) continue;
    let best = await directory.lookUp(text);
    // A line break is taken for a wrap only where that makes more sense of the address.
    for (const [at, reading] of rejoined.entries()) {
      const found = await directory.lookUp(reading);
      const least = text.includes("://") ? certaintyOf(best) : Math.max(0, certaintyOf(best));
      if (certaintyOf(found) > least) [best, joinedUpTo] = [found, line + rejoined.length - at];
    }
    for (const one of best) {
      const earlier = hosts.get(one.host) ?? one;
      const named = new Map([...earlier.named, ...one.named].map((endpoint) => [endpoint.id, endpoint]));
      hosts.set(one.host, { ...earlier, named: [...named.values()] });
    }
  }
  return [...hosts.values()];
}
