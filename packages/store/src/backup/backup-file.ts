import { createHash } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { pipeline as connect } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip, createGzip } from "node:zlib";
import { codeOf, isObject, messageOf, tryParseJson, UserError } from "@mcp-trust/core";

// A backup is gzipped lines: a header, then `table<TAB>row as JSON`, then the SHA-256 of all before it.

const FORMAT = "mcp-trust-backup";
const FORMAT_VERSION = 1;
const CHECKSUM = "sha256\t";
const LONGEST_LINE = 256 * 1024 * 1024;

export interface BackupHeader {
  schemaVersion: number;
  createdAt: string;
  /** The last event id handed out, which may be that of a deleted event. */
  lastEventId: number;
}

export interface BackupRow {
  table: string;
  json: string;
}

/** The file appears only when it is whole. */
export async function writeBackup(
  path: string,
  header: BackupHeader,
  batches: AsyncIterable<BackupRow[]>,
): Promise<void> {
  async function* lines(): AsyncGenerator<string> {
    const hash = createHash("sha256");
    const counted = (text: string): string => {
      hash.update(text);
      return text;
    };
    yield counted(`${JSON.stringify({ format: FORMAT, version: FORMAT_VERSION, ...header })}\n`);
    for await (const rows of batches)
      yield counted(rows.map(({ table, json }) => `${table}\t${json}\n`).join(""));
    yield `${CHECKSUM}${hash.digest("hex")}\n`;
  }
  const partial = `${path}.${process.pid}.partial`;
  try {
    await pipeline(
      lines(),
      createGzip({ level: 3 }),
      createWriteStream(partial, { mode: 0o600, flush: true }),
    );
    await rename(partial, path);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    throw new UserError(`the backup ${path} cannot be written: ${messageOf(error)}`);
  }
}

async function* linesOf(path: string): AsyncGenerator<string> {
  let held = "";
  try {
    for await (const text of connect(createReadStream(path), createGunzip(), () => {}).setEncoding("utf8")) {
      const pieces: string[] = text.split("\n");
      pieces[0] = held + pieces[0];
      held = pieces.pop() ?? "";
      if (held.length > LONGEST_LINE) throw new Error("a line is too long");
      yield* pieces;
    }
  } catch (error) {
    if (codeOf(error) === "ENOENT") throw new UserError(`the backup ${path} does not exist`);
    throw new UserError(`${path} is damaged, or is no backup: ${messageOf(error)}`);
  }
}

function readHeader(path: string, line: string): BackupHeader {
  const header = tryParseJson(line);
  if (!isObject(header) || header.format !== FORMAT) throw new UserError(`${path} is no mcp-trust backup`);
  if (header.version !== FORMAT_VERSION) throw new UserError(`${path} is from a newer mcp-trust: upgrade`);
  const { schemaVersion, createdAt, lastEventId } = header;
  return {
    schemaVersion: Number(schemaVersion),
    createdAt: String(createdAt),
    lastEventId: Number(lastEventId),
  };
}

/** Hands over each row, and throws at the end if the file was cut or altered. */
export async function readBackup(
  path: string,
  onRow?: (row: BackupRow) => Promise<void>,
): Promise<BackupHeader> {
  const hash = createHash("sha256");
  let header: BackupHeader | null = null;
  let checksum: string | null = null;
  for await (const line of linesOf(path)) {
    checksum = line.startsWith(CHECKSUM) ? line.slice(CHECKSUM.length) : null;
    if (checksum !== null) continue;
    hash.update(`${line}\n`);
    const tab = line.indexOf("\t");
    if (header) await onRow?.({ table: line.slice(0, tab), json: line.slice(tab + 1) });
    header ??= readHeader(path, line);
  }
  if (!header || checksum !== hash.digest("hex"))
    throw new UserError(`${path} is damaged: its checksum does not match`);
  return header;
}
