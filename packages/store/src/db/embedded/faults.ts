import { messageOf } from "@mcp-trust/core";

/** Puts the error code first in each line of Postgres's log. Text that a line quotes is indented. */
export const LOG_PREFIX = "log_line_prefix=%e ";

/** Postgres's codes for a corrupt page, a corrupt index and a missing file. */
const DAMAGE_CODES = ["XX001", "XX002", "58P01"];

/** Faults of the machine, after which the files are still sound. */
const MACHINE_FAULT =
  /no space left|quota|file too (?:large|big)|read-only file system|permission denied|not permitted|too many open files|out of memory|\bE(?:NOSPC|DQUOT|FBIG|ROFS|ACCES|PERM|MFILE|NOMEM)\b/i;

const CRASHED = "Postgres crashed";

/** PGlite's file system throws bare objects, with WASI's error numbers. */
const FILE_ERRORS: Record<number, string> = {
  2: "permission denied",
  19: "the disk quota is used up",
  22: "file too large",
  33: "too many open files",
  44: "a file is missing",
  51: "no space left on device",
  63: "operation not permitted",
  69: "read-only file system",
};

export function causeOf(error: unknown): string {
  if (error instanceof Error || !(error instanceof Object && "errno" in error)) return messageOf(error);
  return FILE_ERRORS[Number(error.errno)] ?? `file error ${error.errno}`;
}

/** The cause, if this line of Postgres's log means that it cannot go on. */
export function fatalCauseIn(line: string): string | null {
  if (line.startsWith("Aborted(")) return CRASHED;
  const [, code = "", level, cause = ""] = /^(\w{5}) (ERROR|FATAL|PANIC): +(.*)/.exec(line) ?? [];
  return level && (level !== "ERROR" || DAMAGE_CODES.includes(code)) ? cause : null;
}

/** What to tell the user of an error that keeps the database from running. */
export function explainFault(error: unknown): string {
  const cause = causeOf(error);
  if (cause === CRASHED)
    return `${cause}. Start again, and if that fails, \`restore\` a backup into a new one`;
  return MACHINE_FAULT.test(cause)
    ? `${cause}. Mend that and start again: what was committed is kept`
    : `it is damaged (${cause}). Move it aside, and run \`mcp-trust restore FILE\` with your last backup`;
}
