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

/** How two spellings of a URL differ, as in "letter case and its query". Empty when they do not. */
export function differenceOf(asked: string, listed: string): string {
  return new Intl.ListFormat("en").format(differences(asked, listed));
}

/** The rows whose URL is a spelling of `asked`, the closest first. */
export function closestUrls<Row extends { url: string }>(asked: string, rows: Row[]): Row[] {
  const loose = looseUrl(asked);
  const { query } = partsOf(asked);
  // Another query may well be another tenant, so it is further than a slash and letter case together.
  const distance = ({ url }: Row): number =>
    differences(asked, url).length + (partsOf(url).query === query ? 0 : 2);
  return rows
    .filter(({ url }) => looseUrl(url) === loose)
    .sort((a, b) => distance(a) - distance(b) || (a.url < b.url ? -1 : 1));
}
