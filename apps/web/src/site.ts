import type { Database, Operation } from "@mcp-trust/store";

export interface Site {
  db: Database;
  settings: Operation;
  /** When this answer or export was begun. */
  now: Date;
}

export interface Document {
  type: string;
  body: string | AsyncIterable<string>;
}

/** A part of the site, which the server and the export both draw on. Paths are relative to /trust/. */
export interface Route {
  pattern: RegExp;
  /** Null when there is no such thing. */
  render(site: Site, captured: string[], query: URLSearchParams): Promise<Document | null>;
  /** Its files in an export. */
  files(site: Site): AsyncIterable<[path: string, document: Document]>;
}

/** The answer is 400, with this message. */
export class BadParameter extends Error {}

export const JSON_TYPE = "application/json; charset=utf-8";

export function json(value: unknown): Document {
  return { type: JSON_TYPE, body: `${JSON.stringify(value)}\n` };
}

/** An object whose last member is a list of any length, one item to a line. */
export function jsonList<Item>(
  head: object,
  key: string,
  items: AsyncIterable<Item>,
  present: (item: Item) => unknown,
): Document {
  async function* body(): AsyncGenerator<string> {
    yield `${JSON.stringify(head).slice(0, -1)},"${key}":[`;
    let separator = "\n";
    for await (const item of items) {
      yield separator + JSON.stringify(present(item));
      separator = ",\n";
    }
    yield "\n]}\n";
  }
  return { type: JSON_TYPE, body: body() };
}

/** A route with one path. A folder's path is exported as its index.html. */
export function single(
  path: string,
  render: (site: Site, query: URLSearchParams) => Promise<Document>,
): Route {
  const isFolder = path === "" || path.endsWith("/");
  return {
    pattern: new RegExp(`^${path.replaceAll(".", "\\.")}${isFolder ? "(?:index\\.html)?" : ""}$`),
    render: (site, _captured, query) => render(site, query),
    async *files(site) {
      yield [isFolder ? `${path}index.html` : path, await render(site, new URLSearchParams())];
    },
  };
}
