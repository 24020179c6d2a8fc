import { createHash } from "node:crypto";
import { pipeline } from "node:stream";
import { createGzip } from "node:zlib";
import { z } from "zod";
import { mirrorHead } from "../feeds/index-feed.ts";
import { indexRowShape, mirrorHeadShape, SCHEMA_VERSION } from "../feeds/shapes.ts";
import { PIECE_LENGTH, type Site } from "../site.ts";
import { csvLine } from "./csv.ts";
import { endpointRows, eventRows, toolRows } from "./rows.ts";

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
  lines(site: Site): AsyncIterable<string>;
}

/** A server can send half a surrogate pair, for which many JSON readers refuse the whole file. */
function wellFormed(_key: string, value: unknown): unknown {
  return typeof value === "string" ? value.toWellFormed() : value;
}

function jsonLines(table: string, summary: string, rows: (site: Site) => AsyncIterable<object>): DataFile {
  return {
    name: `${table}.jsonl.gz`,
    type: GZIP_TYPE,
    summary,
    async *lines(site) {
      for await (const row of rows(site)) yield `${JSON.stringify(row, wellFormed)}\n`;
    },
  };
}

export const DATA_FILES: DataFile[] = [
  jsonLines("endpoints", "Every listed endpoint, as gzipped JSON Lines", endpointRows),
  jsonLines("tools", "Each tool of those endpoints, as gzipped JSON Lines", toolRows),
  jsonLines("events", "Every event, as gzipped JSON Lines", eventRows),
  {
    name: "endpoints.csv",
    type: "text/csv; charset=utf-8",
    summary: "Every listed endpoint, for a spreadsheet",
    header: csvLine(COLUMNS),
    async *lines(site) {
      for await (const row of endpointRows(site)) yield csvLine(COLUMNS.map((column) => row[column]));
    },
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

/** Streams a file, and enters it in the manifest once it has been read to its end. */
export async function* contentOf(file: DataFile, site: Site, manifest: Manifest): AsyncGenerator<Buffer> {
  let [rows, bytes] = [0, 0];
  async function* pieces(): AsyncGenerator<Buffer> {
    let piece = file.header ?? "";
    for await (const line of file.lines(site)) {
      rows++;
      piece += line;
      if (piece.length < PIECE_LENGTH) continue;
      yield Buffer.from(piece);
      piece = "";
    }
    yield Buffer.from(piece);
  }
  // An error in the pieces destroys the gzip stream, and so reaches the loop below.
  const chunks: AsyncIterable<Buffer> =
    file.type === GZIP_TYPE ? pipeline(pieces, createGzip({ chunkSize: PIECE_LENGTH }), () => {}) : pieces();
  const hash = createHash("sha256");
  for await (const chunk of chunks) {
    hash.update(chunk);
    bytes += chunk.length;
    yield chunk;
  }
  manifest.files.push({ name: file.name, rows, bytes, sha256: hash.digest("hex") });
}
