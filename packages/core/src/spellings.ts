import type { Address } from "./address.ts";

/** The ways in which a registry may list what was asked about, the most exact first. */
type Asked = Pick<Address, "shown">[];

function partsOf(url: string): { path: string; slashes: string; query: string } {
  const [address = "", query = ""] = url.split(/\?(.*)/s);
  const path = address.replace(/(?<!\/)\/+$/, "");
  return { path, slashes: address.slice(path.length), query };
}

/** The same for normalised URLs that differ only by a trailing slash, letter case or their query. */
export function looseUrl(url: string): string {
  return partsOf(url).path.toLowerCase();
}

function differences(asked: string, listed: string): string[] {
  const [a, b] = [partsOf(asked), partsOf(listed)];
  return [
    ...(a.slashes === b.slashes ? [] : ["a trailing slash"]),
    ...(a.path === b.path ? [] : ["letter case"]),
    ...(a.query === b.query ? [] : ["its query"]),
  ];
}

/** How a listed URL differs from the first that was asked about, as in "letter case and its query". Empty when it does not. */
export function differenceOf(asked: Asked, listed: string): string {
  return new Intl.ListFormat("en").format(differences(asked[0]?.shown ?? listed, listed));
}

/** The rows whose URL is a spelling of one that was asked about, the closest first. */
export function closestUrls<Row extends { url: string }>(addresses: Asked, rows: Row[]): Row[] {
  const asked = addresses.map(({ shown }) => shown);
  const loose = new Set(asked.map(looseUrl));
  // Another query may well be another tenant, so it is further than a slash and letter case together.
  const steps = (one: string, url: string): number =>
    differences(one, url).length + (partsOf(url).query === partsOf(one).query ? 0 : 2);
  const distance = ({ url }: Row): number =>
    Math.min(...asked.map((one, at) => steps(one, url) + at / asked.length));
  return rows
    .filter(({ url }) => loose.has(looseUrl(url)))
    .sort((a, b) => distance(a) - distance(b) || a.url.length - b.url.length);
}

/** For a list that can only be asked by a URL's hash: the URL itself, then its likeliest other spellings. */
export function likelySpellings(url: string): string[] {
  const { path } = partsOf(url);
  const query = url.replace(/^[^?]*/, "");
  const others = [query, ""].flatMap((end) =>
    [path, path.toLowerCase()].flatMap((one) => [one + end, `${one}/${end}`]),
  );
  return [...new Set([url, ...others.map((one) => new URL(one).href)])];
}
