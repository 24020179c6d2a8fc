import { createHash } from "node:crypto";
import { eventRanges, type StampedRange, toolRanges } from "@mcp-trust/store/site";
import { z } from "zod";
import { endpointLines, type LinedFile } from "../export/endpoint-lines.ts";
import { ID_OF_ROW, mirrorHead } from "../feeds/index-feed.ts";
import { indexRowShape, mirrorHeadShape, SCHEMA_VERSION } from "../feeds/shapes.ts";
import { type Earlier, PIECE_LENGTH, type Site } from "../site.ts";
import { csvLine } from "./csv.ts";
import { buffersOf, gzipOf, type Layout, type Piece } from "./gzip-pieces.ts";
import { capabilityCache, endpointRows, eventRows, toolRows } from "./rows.ts";

const GZIP_TYPE = "application/gzip";
const COLUMNS = indexRowShape.keyof().options;

export const LICENCE_SCOPE =
  "The licence covers the index's own measurements. Text from servers and the registry, such as tool " +
  "definitions, stays its authors'.";

export const manifestShape = z.object({
  schemaVersion: z.int(),
  generatedAt: z.iso.datetime(),
  ...mirrorHeadShape.shape,
  licence: z.string().nullable().describe("Null when the index has named none"),
  licenceScope: z.string(),
  files: z.array(z.object({ name: z.string(), rows: z.int(), bytes: z.int(), sha256: z.string() })),
});
export type Manifest = z.infer<typeof manifestShape>;

export interface DataFile {
  name: string;
  type: string;
  summary: string;
  header?: string;
  /** A file that is not compressed has one. */
  pieces(site: Site, earlier?: Earlier): Promise<Piece[]>;
}

/** A server can send half a surrogate pair, for which many JSON readers refuse the whole file. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}

async function* jsonLines(rows: AsyncIterable<object>): AsyncGenerator<string> {
  for await (const row of rows) yield JSON.stringify(row, wellFormed);
}

function inRanges(ranges: StampedRange[], rows: (range: StampedRange) => AsyncIterable<object>): Piece[] {
  return ranges.map((range) => ({ stamp: range.stamp, lines: () => jsonLines(rows(range)) }));
}

const ENDPOINTS_AS_JSON: LinedFile = {
  path: "data/endpoints.jsonl.gz",
  id: ID_OF_ROW,
  lines: (site, ids) => jsonLines(endpointRows(site, ids)),
};

const ENDPOINTS_AS_CSV: LinedFile = {
  path: "data/endpoints.csv",
  id: /^"([\da-f]{20})"/,
  async *lines(site, ids) {
    for await (const row of endpointRows(site, ids))
      yield csvLine(COLUMNS.map((column) => row[column])).trimEnd();
  },
};

export const DATA_FILES: DataFile[] = [
  {
    name: "endpoints.jsonl.gz",
    type: GZIP_TYPE,
    summary: "Every listed endpoint, as gzipped JSON Lines",
    pieces: async (site, earlier) => [{ lines: () => endpointLines(site, ENDPOINTS_AS_JSON, earlier) }],
  },
  {
    name: "tools.jsonl.gz",
    type: GZIP_TYPE,
    summary: "Each tool of those endpoints, as gzipped JSON Lines",
    async pieces(site) {
      const capabilities = capabilityCache();
      return inRanges(await toolRanges(site.db.scans), (range) => toolRows(site, range, capabilities));
    },
  },
  {
    name: "events.jsonl.gz",
    type: GZIP_TYPE,
    summary: "Every event, as gzipped JSON Lines",
    pieces: async (site) => inRanges(await eventRanges(site.db.scans), (range) => eventRows(site, range)),
  },
  {
    name: "endpoints.csv",
    type: "text/csv; charset=utf-8",
    summary: "Every listed endpoint, for a spreadsheet",
    header: csvLine(COLUMNS),
    pieces: async (site, earlier) => [{ lines: () => endpointLines(site, ENDPOINTS_AS_CSV, earlier) }],
  },
];

/** The manifest of a snapshot that has no file yet. */
export async function beginManifest(site: Site): Promise<Manifest> {
  return {
    schemaVersion: SCHEMA_VERSION,
    generatedAt: site.now.toISOString(),
    ...(await mirrorHead(site)),
    licence: site.settings.dataLicence ?? null,
    licenceScope: LICENCE_SCOPE,
    files: [],
  };
}

/** Each chunk costs a write, to a file or the database. */
async function* joined(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  let [held, length]: [Buffer[], number] = [[], 0];
  for await (const chunk of chunks) {
    held.push(chunk);
    length += chunk.length;
    if (length < PIECE_LENGTH) continue;
    yield Buffer.concat(held);
    [held, length] = [[], 0];
  }
  if (length > 0) yield Buffer.concat(held);
}

/** Streams a file, and enters it in the manifest once it has been read to its end. */
export async function* contentOf(
  file: DataFile,
  site: Site,
  manifest: Manifest,
  earlier?: Earlier,
): AsyncGenerator<Buffer> {
  const path = `data/${file.name}`;
  const pieces = await file.pieces(site, earlier);
  const made = { rows: 0, pieces: {} };
  async function* plain(): AsyncGenerator<Buffer> {
    for (const { lines } of pieces) yield* buffersOf(lines(), made, "\r\n", file.header);
  }
  const hash = createHash("sha256");
  let bytes = 0;
  const note = earlier?.noted<Layout>(path);
  const last = earlier && note && { file: earlier.fileAt(path), note };
  for await (const chunk of file.type === GZIP_TYPE ? joined(gzipOf(pieces, made, last)) : plain()) {
    hash.update(chunk);
    bytes += chunk.length;
    yield chunk;
  }
  const sha256 = hash.digest("hex");
  manifest.files.push({ name: file.name, rows: made.rows, bytes, sha256 });
  earlier?.note(path, { sha256, pieces: made.pieces } satisfies Layout);
}
