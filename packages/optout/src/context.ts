import type { EgressOptions } from "@mcp-trust/egress";
import type { Database } from "@mcp-trust/store";
import type { Logger } from "pino";

export interface MailSettings {
  imapUrl: string | null;
  smtpUrl: string | null;
  /** The address that our mail comes from. */
  from: string | null;
  admin: string | null;
  pollMs: number;
}

/** The texts of a name's TXT records. None, when the look-up fails. */
export type ResolveTxt = (name: string, signal: AbortSignal) => Promise<string[]>;

/** All that handling opt-outs needs. */
export interface OptOutContext {
  db: Database;
  log: Logger;
  mail: MailSettings;
  publicUrl: string | null;
  /** Hosts and single URLs that may be suspended without proof in 24 hours. */
  dailyCap: number;
  egress: EgressOptions;
  resolveTxt: ResolveTxt;
  now(): Date;
  /** Aborts when the process is asked to stop. */
  signal: AbortSignal;
}

export function later(time: Date, ms: number): Date {
  return new Date(time.getTime() + ms);
}
