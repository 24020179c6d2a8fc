import { createHash, randomBytes } from "node:crypto";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readdirSync, realpathSync, rmSync, symlinkSync } from "node:fs";
import { connect, createServer, type Server } from "node:net";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { codeOf } from "@mcp-trust/core";

// PGlite has no lock, and two processes on one directory corrupt it. The lock here is the
// listening socket itself: the system frees it when its process dies, however that happens.

const IS_WINDOWS = process.platform === "win32";
const LONGEST_SOCKET_PATH = 100;

function pipeName(dataDir: string): string {
  return `\\\\.\\pipe\\mcp-trust-${createHash("sha256").update(realpathSync(dataDir)).digest("hex").slice(0, 32)}`;
}

function socketFolder(dataDir: string): string {
  const folder = join(dataDir, "lock");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  chmodSync(folder, 0o700);
  return folder;
}

/** Socket paths are limited to about 100 bytes, so a deep one is reached through a passing link. */
export function viaShortPath<Result>(path: string, use: (path: string) => Result): Result {
  if (IS_WINDOWS || Buffer.byteLength(path) <= LONGEST_SOCKET_PATH) return use(path);
  const link = join(tmpdir(), `mcp-trust-${randomBytes(6).toString("hex")}`);
  symlinkSync(dirname(path), link);
  try {
    return use(join(link, basename(path)));
  } finally {
    rmSync(link);
  }
}

async function isAlive(path: string): Promise<boolean> {
  const socket = viaShortPath(path, (short) => connect(short));
  try {
    await once(socket, "connect");
    return true;
  } catch (error) {
    if (codeOf(error) === "ECONNREFUSED" || codeOf(error) === "ENOENT") return false;
    if (codeOf(error) === "EAGAIN" || codeOf(error) === "ECONNRESET") return true;
    throw error;
  } finally {
    socket.destroy();
  }
}

function socketsIn(dataDir: string): string[] {
  if (IS_WINDOWS) return [pipeName(dataDir)];
  const folder = socketFolder(dataDir);
  return readdirSync(folder).map((name) => join(folder, name));
}

/** The socket of the process that holds the directory, if one does. */
export async function findHolder(dataDir: string): Promise<string | null> {
  for (const path of socketsIn(dataDir)) if (await isAlive(path)) return path;
  return null;
}

export interface Lock {
  server: Server;
  path: string;
  release(): void;
}

/**
 * Each contender listens under a name of its own and then looks for others, so of two that start
 * together at least one sees the other and steps back. Null means that we did.
 */
export async function tryLock(dataDir: string): Promise<Lock | null> {
  const name = `${process.pid}-${randomBytes(4).toString("hex")}`;
  const path = IS_WINDOWS ? pipeName(dataDir) : join(socketFolder(dataDir), name);
  const server = createServer();
  const turnAway = (socket: { destroy(): void }): void => socket.destroy();
  server.on("connection", turnAway);
  viaShortPath(path, (short) => server.listen(short));
  try {
    await once(server, "listening");
  } catch (error) {
    if (codeOf(error) === "EADDRINUSE") return null;
    throw error;
  }
  const release = (): void => {
    server.close();
    if (!IS_WINDOWS) rmSync(path, { force: true });
  };
  let isContested = false;
  for (const other of socketsIn(dataDir).filter((found) => found !== path)) {
    if (await isAlive(other)) isContested = true;
    else rmSync(other, { force: true });
  }
  if (isContested || !(IS_WINDOWS || existsSync(path))) {
    release();
    return null;
  }
  server.off("connection", turnAway);
  return { server, path, release };
}
