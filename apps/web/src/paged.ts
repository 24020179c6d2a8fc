import type { Stamp } from "@mcp-trust/store/site";
import { page } from "./html/layout.ts";
import type { Content, Here } from "./html/markup.ts";
import { PAGE_ROWS, pager } from "./html/parts.ts";
import { KEY, keyOf } from "./keys.ts";
import { type Document, outdated, type Route, type Site } from "./site.ts";

export interface PagedList<Row> {
  name: string;
  /** Every row, also those on other pages. */
  all: Row[];
  shown: Row[];
}

/** Lists of one kind, each with a name. Page N of one is `FOLDER/KEY/N.html`. */
export interface PagedLists<Row> {
  folder: string;
  /** A shorter list has no page. */
  fewestRows: number;
  /** One for each list that has a page. It covers all that `rows` and `content` read. */
  stamps(site: Site): AsyncIterable<Stamp[]>;
  /** The name that has this key, as a list of one or none. */
  namesFor(site: Site, key: string): Promise<string[]>;
  rows(site: Site, name: string): Promise<Row[]>;
  title(name: string): string;
  content(site: Site, list: PagedList<Row>): Promise<(here: Here) => Content>;
}

export function pagedRoute<Row>(lists: PagedLists<Row>): Route {
  const pathOf = (name: string, number: number): string => `${lists.folder}/${keyOf(name)}/${number}.html`;
  const hasPage = (all: Row[], number: number): boolean =>
    all.length >= lists.fewestRows && all.length > (number - 1) * PAGE_ROWS;
  async function render(site: Site, name: string, all: Row[], number: number): Promise<Document> {
    const shown = all.slice((number - 1) * PAGE_ROWS, number * PAGE_ROWS);
    const content = await lists.content(site, { name, all, shown });
    return page(site, pathOf(name, number), { title: lists.title(name) }, (here) => [
      content(here),
      pager(number, all.length, (other) => here.root + pathOf(name, other)),
    ]);
  }
  return {
    pattern: new RegExp(`^${lists.folder}/(${KEY.source})/([1-9]\\d{0,4})\\.html$`),
    async render(site, [key = "", number]) {
      const [name] = await lists.namesFor(site, key);
      if (name === undefined) return null;
      const all = await site.remember(`${lists.folder}?${name}`, () => lists.rows(site, name));
      return hasPage(all, Number(number)) ? render(site, name, all, Number(number)) : null;
    },
    async *files(site, earlier) {
      for await (const due of outdated(lists.stamps(site), earlier)) {
        for (const [name, stamp] of due) {
          const all = await lists.rows(site, name);
          for (let number = 1; hasPage(all, number); number++)
            yield [pathOf(name, number), await render(site, name, all, number), stamp];
        }
      }
    },
  };
}
