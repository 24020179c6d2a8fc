import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { connect } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { pause } from "@mcp-trust/core";
import pg from "pg";
import type { Certificate } from "./authority.ts";
import { freePort } from "./server.ts";

const DEBIAN_POSTGRES = "/usr/lib/postgresql";
const NOBODY = 65534;
/** Postgres and PgBouncer refuse to run as root. */
const user = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : undefined;

/** The folder that holds a program: one of `first`, or of the PATH. */
export function folderOf(program: string, first: string[] = []): string | undefined {
  return [...first, ...(process.env.PATH ?? "").split(delimiter)].find((folder) =>
    existsSync(join(folder, program)),
  );
}

const debianFolders = existsSync(DEBIAN_POSTGRES)
  ? readdirSync(DEBIAN_POSTGRES).map((v) => join(DEBIAN_POSTGRES, v, "bin"))
  : [];
const postgresFolder = folderOf("initdb", debianFolders);
export const hasPostgres: boolean = postgresFolder !== undefined;
export const hasPromtool: boolean = folderOf("promtool") !== undefined;
const pgbouncerFolder = folderOf("pgbouncer", ["/usr/sbin"]);
export const hasPgBouncer: boolean = pgbouncerFolder !== undefined;
export const hasRedis: boolean = folderOf("redis-server") !== undefined;

/** A real server on a free loopback port, which a test may stop and start again. */
export interface Service {
  url: string;
  port: number;
  start(): Promise<void>;
  stop(): Promise<void>;
  close(): Promise<void>;
}

async function service(
  launch: () => ChildProcess,
  isReady: () => Promise<unknown>,
  stopWith: NodeJS.Signals,
) {
  let child: ChildProcess | null = null;
  const kill = (): void => void child?.kill(stopWith);
  const start = async (): Promise<void> => {
    child = launch();
    process.once("exit", kill);
    while (
      !(await isReady().then(
        () => true,
        () => false,
      ))
    ) {
      if (child.exitCode !== null) throw new Error(`${child.spawnfile} exited with ${child.exitCode}`);
      await pause(50);
    }
  };
  const stop = async (): Promise<void> => {
    process.off("exit", kill);
    if (child?.kill(stopWith)) await once(child, "exit");
    child = null;
  };
  await start();
  return { start, stop };
}

export async function query(url: string, text: string): Promise<Record<string, unknown>[]> {
  const client = new pg.Client(url);
  client.on("error", () => {});
  await client.connect();
  try {
    return (await client.query(text)).rows;
  } finally {
    await client.end();
  }
}

export interface Postgres extends Service {
  /** The URL of a new, empty database. */
  newDatabase(): Promise<string>;
}

/** Unless `durable`, it never waits for the disk, which on a busy one can take longer than a test. */
export async function startPostgres({ durable = false } = {}): Promise<Postgres> {
  const [folder, port] = [mkdtempSync(join(tmpdir(), "postgres-")), await freePort()];
  if (user) chownSync(folder, NOBODY, NOBODY);
  const options = { ...user, cwd: folder, stdio: "ignore" } as const;
  const program = (name: string): string => join(postgresFolder ?? "", name);
  execFileSync(
    program("initdb"),
    ["-D", folder, "-U", "trust", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"],
    options,
  );
  const args = ["-D", folder, "-p", String(port), "-h", "127.0.0.1", "-k", "", ...(durable ? [] : ["-F"])];
  const base = `postgres://trust@127.0.0.1:${port}`;
  const url = `${base}/postgres`;
  const running = await service(
    () => spawn(program("postgres"), args, options),
    () => query(url, "select 1"),
    "SIGINT",
  );
  let databases = 0;
  return {
    ...running,
    url,
    port,
    async newDatabase() {
      const name = `index_${++databases}`;
      await query(url, `create database ${name}`);
      return `${base}/${name}`;
    },
    async close() {
      await running.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
}

async function accepts(port: number): Promise<void> {
  const socket = connect(port, "127.0.0.1");
  await once(socket, "connect").finally(() => socket.destroy());
}

/** In front of every database of that Postgres. With a certificate, it takes only TLS. */
export async function startPgBouncer(
  postgres: Postgres,
  poolMode: "session" | "transaction",
  certificate?: Certificate,
): Promise<Service> {
  const [folder, port] = [mkdtempSync(join(tmpdir(), "pgbouncer-")), await freePort()];
  if (user) chownSync(folder, NOBODY, NOBODY);
  const tls = ["client_tls_sslmode = require", "client_tls_cert_file = cert", "client_tls_key_file = key"];
  const settings = [
    "[databases]",
    `* = host=127.0.0.1 port=${postgres.port} user=trust`,
    "[pgbouncer]",
    "listen_addr = 127.0.0.1",
    `listen_port = ${port}`,
    "unix_socket_dir =",
    "auth_type = any",
    `pool_mode = ${poolMode}`,
    // So that one client's transactions meet different sessions.
    "server_round_robin = 1",
    ...(certificate ? tls : []),
  ];
  for (const [name, text] of Object.entries({ ...certificate, "pgbouncer.ini": settings.join("\n") }))
    writeFileSync(join(folder, name), text);
  const options = { ...user, cwd: folder, stdio: "ignore" } as const;
  const running = await service(
    () => spawn(join(pgbouncerFolder ?? "", "pgbouncer"), ["pgbouncer.ini"], options),
    () => accepts(port),
    "SIGKILL",
  );
  const close = (): Promise<void> => running.stop().then(() => rmSync(folder, { recursive: true }));
  return { ...running, url: `postgres://trust@127.0.0.1:${port}/postgres`, port, close };
}

/** It saves nothing, so a restart loses every job. */
export async function startRedis(): Promise<Service> {
  const port = await freePort();
  const args = ["--port", String(port), "--bind", "127.0.0.1", "--save", ""];
  const running = await service(
    () => spawn("redis-server", args, { cwd: tmpdir(), stdio: "ignore" }),
    () => accepts(port),
    "SIGKILL",
  );
  return { ...running, url: `redis://127.0.0.1:${port}`, port, close: running.stop };
}
