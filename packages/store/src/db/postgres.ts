import { codeOf, MINUTE, messageOf, SECOND, UserError } from "@mcp-trust/core";
import pg from "pg";
import type { Backing } from "./database.ts";

/** The driver checks the certificate in each of these modes, and says so in a long warning unless it is spelt out. */
function withSslModeSpeltOut(url: string): string {
  if (url.includes("uselibpqcompat=true")) return url;
  return url.replace(/([?&]sslmode=)(?:prefer|require|verify-ca)\b/, "$1verify-full");
}

/** A pooler such as PgBouncer greets us with a process id of its own making. */
async function isPooled(client: pg.PoolClient): Promise<boolean> {
  const { rows } = await client.query<{ id: number }>("select pg_backend_pid() as id");
  return !("processID" in client && client.processID === rows[0]?.id);
}

function connectionsTo(url: string, queryTimeoutMs?: number): Backing {
  const pool = new pg.Pool({
    connectionString: withSslModeSpeltOut(url),
    application_name: "mcp-trust",
    max: 12,
    pipeline: true,
    keepAlive: true,
    connectionTimeoutMillis: 5 * SECOND,
    query_timeout: queryTimeoutMs,
  });
  // A frozen worker must not keep the write lock from all the others. A pooler refuses this as a start-up parameter.
  const transactionSetUp = queryTimeoutMs ? "set local idle_in_transaction_session_timeout = '10s'" : "";
  return { pool, isOwner: false, isPooled, transactionSetUp };
}

const SCAN_TIMEOUT_MS = 2 * MINUTE;

export function openServer(url: string, queryTimeoutMs?: number): Backing {
  const forScans = queryTimeoutMs ? connectionsTo(url, SCAN_TIMEOUT_MS) : undefined;
  return { ...connectionsTo(url, queryTimeoutMs), forScans };
}

/** Postgres did not answer, which may pass. */
export class DatabaseUnreachable extends UserError {}

function tlsAdvice(error: unknown): string | null {
  const code = codeOf(error);
  if (/SELF_SIGNED|^UNABLE_TO_(?:VERIFY|GET_ISSUER)/.test(code))
    return "For a private authority, add sslrootcert=/path/to/its-certificate.pem to the URL";
  if (code === "ERR_TLS_CERT_ALTNAME_INVALID")
    return "Use a host name that the certificate has, or add uselibpqcompat=true beside sslrootcert to check only its authority";
  const isFileError =
    error instanceof Error && "syscall" in error && /^(?:open|read)$/.test(`${error.syscall}`);
  return isFileError && /^E(?:NOENT|ACCES|ISDIR)$/.test(code)
    ? "Check the files that sslrootcert, sslcert and sslkey name"
    : null;
}

/** Why the first query failed, for the user. */
export function serverError(error: unknown): UserError {
  const problem = `Postgres (DATABASE_URL) cannot be used: ${messageOf(error)}`;
  const advice = tlsAdvice(error);
  if (advice) return new UserError(`${problem.replace(/; if the root CA.*/, "")}. ${advice}`);
  // Postgres's own codes, other than "starting up" and the like, mean a wrong password or name.
  const mayPass = !(error instanceof pg.DatabaseError) || /^(?:57|53|08)/.test(error.code ?? "");
  return new (mayPass ? DatabaseUnreachable : UserError)(problem);
}
