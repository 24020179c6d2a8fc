import { readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { codeOf, deadline } from "@mcp-trust/core";
import { type EgressOptions, Visit } from "@mcp-trust/egress";

const MAX_BYTES = 64 * 1024 * 1024;

export interface PublishedFile {
  /** Null when the file still has the tag that was asked about. */
  bytes: Buffer | null;
  tag: string | null;
}

/** What an index publishes, by paths such as `log/checkpoint`. */
export interface IndexFiles {
  /** Null when there is no such file. */
  read(path: string, knownTag?: string | null): Promise<PublishedFile | null>;
  close(): void;
}

export interface WebOptions {
  egress: EgressOptions;
  timeoutMs: number;
}

function folderFiles(folder: string): IndexFiles {
  return {
    async read(path, knownTag) {
      try {
        const { size, ctimeMs } = await stat(join(folder, path));
        const tag = `${size}-${ctimeMs}`;
        if (size > MAX_BYTES) throw new Error(`${path} is larger than 64 MiB`);
        return { tag, bytes: tag === knownTag ? null : await readFile(join(folder, path)) };
      } catch (error) {
        if (["ENOENT", "ENOTDIR"].includes(codeOf(error))) return null;
        throw error;
      }
    },
    close() {},
  };
}

/** People paste the address of the site, or that of a feed or the log in it. */
export function indexRoot({ origin, pathname }: URL): URL {
  const tail = /\/(?:api\/[\w-]+\.json|changes\.atom|(?:log\/)?index\.html|log\/(?:checkpoint|key)?)$|\/*$/;
  return new URL(origin + pathname.replace(tail, "/"));
}

function webFiles(index: URL, { egress, timeoutMs }: WebOptions): IndexFiles {
  const visit = new Visit({ ...egress, trustedOrigin: index.origin });
  return {
    async read(path, knownTag) {
      const { signal, clear } = deadline(timeoutMs);
      const headers = { "accept-encoding": "gzip", ...(knownTag && { "if-none-match": knownTag }) };
      try {
        const response = await visit.request(new URL(path, indexRoot(index)), {
          method: "GET",
          headers,
          signal,
        });
        const bytes = await response.bytes(MAX_BYTES).finally(() => response.close());
        if (response.status === 304 && knownTag) return { bytes: null, tag: knownTag };
        // For a file that is missing, a bucket answers 403, and some hosts their front page.
        if (![200, 403, 404].includes(response.status))
          throw new Error(`it answers HTTP ${response.status} for ${path}`);
        const isThere = response.status === 200 && response.mediaType !== "text/html";
        return isThere ? { bytes, tag: response.header("etag") } : null;
      } finally {
        clear();
      }
    },
    close: () => visit.close(),
  };
}

/** A running index or an export on the web, or the folder of an export. */
export function indexFiles(index: URL | string, options: WebOptions): IndexFiles {
  return typeof index === "string" ? folderFiles(index) : webFiles(index, options);
}

export interface FoundLog {
  /** The checkpoint, as it was signed. */
  note: string;
  read: IndexFiles["read"];
}

/** A running index has its files under `trust/`. Null when it publishes no checkpoint. */
export async function findLog(files: IndexFiles): Promise<FoundLog | null> {
  for (const prefix of ["", "trust/"]) {
    const note = (await files.read(`${prefix}log/checkpoint`))?.bytes?.toString();
    if (note !== undefined) return { note, read: (path, tag) => files.read(prefix + path, tag) };
  }
  return null;
}
