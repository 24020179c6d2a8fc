import type { Database, Operation } from "@mcp-trust/store";
import type { Stamp } from "@mcp-trust/store/site";
import { z } from "zod";

export interface Site {
  db: Database;
  settings: Operation;
  /** When this answer or export was begun. */
  now: Date;
  /** Files are read long after they were made, and nothing answers their queries. */
  isExport: boolean;
  /** An export with at most three files for each endpoint. */
  isSlim?: boolean;
  /**
   * For reads that grow with the index. In a large one, the result may be some minutes old.
   * Whatever a visitor chose goes after a `?` in the key.
   */
  remember<Value>(key: string, read: () => Promise<Value>): Promise<Value>;
}

export interface Document {
  type: string;
  body: string | AsyncIterable<string | Buffer>;
}

/** A file that is too large to build in memory. */
export interface Download {
  type: string;
  bytes: number;
  sha256: string;
  body: AsyncIterable<Buffer>;
}

/** A path for programs, as the OpenAPI document describes it. */
export interface ApiPath {
  /** With `{parameters}`. */
  path: string;
  summary: string;
  /** The shape of its JSON, or a media type. */
  answer: z.ZodType | string;
  /** What each query parameter means. */
  query?: Record<string, string>;
  /** False if a slim export lacks it. */
  inSlim?: boolean;
}

/**
 * A file of an export. Its stamp differs whenever anything does that the file is made from, and is shared
 * only by files that are made together. A file with no stamp is made again by each export.
 */
export type File = [path: string, document: Document, stamp?: string];

/** The last export to the same folder. */
export interface Earlier {
  /** Whether the files that this route gave under this stamp are all there. If so they stay: skip them. */
  keep(stamp: string): boolean;
  /** Leaves the next export a note, as JSON, from which it can tell what parts of a file to copy. */
  note(name: string, note: unknown): void;
  noted<Note>(name: string): Note | undefined;
  /** Where a file is on disk. It is the last export's until this one has replaced it. */
  fileAt(path: string): string;
}

/** Reading a few things takes as many queries as reading many. */
const DUE_AT_ONCE = 1000;

/** The stamps whose files must be made, by name, some at a time. */
export async function* outdated(
  stamps: AsyncIterable<Stamp[]>,
  earlier: Earlier,
): AsyncGenerator<Map<string, string>> {
  let due = new Map<string, string>();
  for await (const batch of stamps) {
    for (const { name, stamp } of batch) {
      const own = `${name} ${stamp}`;
      if (!earlier.keep(own)) due.set(name, own);
    }
    if (due.size < DUE_AT_ONCE) continue;
    yield due;
    due = new Map();
  }
  if (due.size > 0) yield due;
}

/** A part of the site, which the server and the export both draw on. Paths are relative to /trust/. */
export interface Route {
  pattern: RegExp;
  /** Null when there is no such thing. */
  render(site: Site, captured: string[], query: URLSearchParams): Promise<Document | null>;
  /** A server asks this before `render`. */
  download?(site: Site, captured: string[]): Promise<Download | null>;
  /** Its files in an export. A route that only answers questions has none. */
  files?(site: Site, earlier: Earlier): AsyncIterable<File>;
  api?: ApiPath[];
}

/** The answer is 400, with this message. */
export class BadParameter extends Error {}

/** The answer is 503, with this message. Nothing has failed. */
export class NotReady extends Error {}

const JSON_TYPE = "application/json; charset=utf-8";
/** A long list is handed on in pieces of about this length, since each piece costs a write. */
export const PIECE_LENGTH = 256 * 1024;

export function json(value: unknown): Document {
  return { type: JSON_TYPE, body: `${JSON.stringify(value)}\n` };
}

export async function* jsonOfEach<Item>(
  items: AsyncIterable<Item> | Item[],
  present: (item: Item) => unknown,
): AsyncGenerator<string> {
  for await (const item of items) yield JSON.stringify(present(item));
}

/** An object whose last member is a list of any length, one item to a line. */
export function jsonList<Item>(
  head: object,
  key: string,
  items: AsyncIterable<Item> | Item[],
  present: (item: Item) => unknown,
): Document {
  return listOfLines(head, key, jsonOfEach(items, present));
}

/** The same, of items that are JSON already. */
export function listOfLines(head: object, key: string, lines: AsyncIterable<string>): Document {
  async function* body(): AsyncGenerator<string> {
    let piece = JSON.stringify({ ...head, [key]: [] }).slice(0, -"]}".length);
    let separator = "\n";
    for await (const line of lines) {
      piece += separator + line;
      separator = ",\n";
      if (piece.length < PIECE_LENGTH) continue;
      yield piece;
      piece = "";
    }
    yield `${piece}\n]}\n`;
  }
  return { type: JSON_TYPE, body: body() };
}

function literal(path: string): string {
  return path.replaceAll(".", "\\.");
}

/** A route with one path. A folder's path is exported as its index.html. */
export function single(
  path: string,
  render: (site: Site, query: URLSearchParams, earlier?: Earlier) => Promise<Document>,
  api?: Omit<ApiPath, "path">,
): Route {
  const isFolder = path === "" || path.endsWith("/");
  return {
    pattern: new RegExp(`^${literal(path)}${isFolder ? "(?:index\\.html)?" : ""}$`),
    render: (site, _captured, query) => render(site, query),
    async *files(site, earlier) {
      yield [isFolder ? `${path}index.html` : path, await render(site, new URLSearchParams(), earlier)];
    },
    api: api && [{ path, ...api }],
  };
}

/** Things of one kind, each with a name, and a key that is fit for a file name. */
export interface Source<Item> {
  key: RegExp;
  nameOf(item: Item): string;
  /** By default, the name itself. */
  keyOf?(name: string): string;
  find(site: Site, key: string): Promise<Item | null | undefined>;
  /** One for each thing. It covers all that `named` and the views read. */
  stamps(site: Site): AsyncIterable<Stamp[]>;
  /** The names may be thousands, so it reads them some at a time. */
  named(site: Site, names: string[]): AsyncIterable<Item>;
}

/** The things whose files must be made, each with its stamp. */
export async function* outdatedItems<Item>(
  site: Site,
  source: Source<Item>,
  earlier: Earlier,
): AsyncGenerator<[item: Item, stamp?: string]> {
  for await (const due of outdated(source.stamps(site), earlier))
    for await (const item of source.named(site, [...due.keys()])) yield [item, due.get(source.nameOf(item))];
}

export interface View<Item> {
  /** With one `{parameter}`, for the key. */
  path: string;
  render(site: Site, item: Item): Document | Promise<Document>;
  /** Further files that an export makes with it, such as later pages. Another route serves them. */
  more?(site: Site, item: Item): AsyncIterable<[path: string, document: Document]>;
  api?: Omit<ApiPath, "path">;
  /** False if a slim export lacks it. */
  inSlim?: boolean;
}

/** Several documents about each thing, so that an export reads the thing once for them all. */
export function family<Item>(source: Source<Item>, views: View<Item>[]): Route {
  const filled = (path: string, key: string): string => path.replace(/\{\w+\}/, () => key);
  const patterns = views.map(({ path }) => filled(literal(path), `(${source.key.source})`));
  return {
    pattern: new RegExp(`^(?:${patterns.join("|")})$`),
    async render(site, keys) {
      const at = keys.findIndex(Boolean);
      const item = await source.find(site, keys[at] ?? "");
      return (item && views[at]?.render(site, item)) ?? null;
    },
    async *files(site, earlier) {
      const exported = views.filter(({ inSlim = true }) => inSlim || !site.isSlim);
      for await (const [item, stamp] of outdatedItems(site, source, earlier)) {
        const name = source.nameOf(item);
        const key = source.keyOf?.(name) ?? name;
        for (const view of exported) {
          if (view.more) for await (const file of view.more(site, item)) yield [...file, stamp];
          yield [filled(view.path, key), await view.render(site, item), stamp];
        }
      }
    },
    api: views.flatMap(({ path, api, inSlim }) => (api ? { path, inSlim, ...api } : [])),
  };
}

/** An empty value counts as absent, as a form sends it. */
export function readQuery<Shape extends z.ZodObject>(shape: Shape, query: URLSearchParams): z.output<Shape> {
  const given = [...query].map(([name, value]) => [name, value.trim()]).filter(([, value]) => value !== "");
  const read = shape.safeParse(Object.fromEntries(given));
  if (read.success) return read.data;
  throw new BadParameter(
    read.error.issues.map(({ path, message }) => `${String(path[0])} ${message}`).join("; "),
  );
}

export function choice<const Value extends string>(values: readonly Value[]) {
  return z.enum(values, `must be one of ${values.join(", ")}`);
}

export function wholeNumber(most: number) {
  const expected = `must be a whole number from 1 to ${most}`;
  return z
    .string()
    .regex(/^\d{1,9}$/, expected)
    .transform(Number)
    .pipe(z.number().min(1, expected).max(most, expected));
}

export function someText(most: number) {
  return z
    .string("is needed")
    .max(most, `must be at most ${most} characters`)
    .refine((text) => !text.includes("\0"), "must not hold a NUL");
}
