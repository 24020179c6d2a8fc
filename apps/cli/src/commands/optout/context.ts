import { UsageError } from "@mcp-trust/core";
import {
  isMailAddress,
  type MailSettings,
  mailServerAt,
  type OptOutContext,
  resolveTxtInDns,
} from "@mcp-trust/optout";
import type { Database } from "@mcp-trust/store";
import type { Logger } from "pino";
import type { Settings } from "../../command-line/settings.ts";
import { directEgress } from "../../wiring/probe-options.ts";

/** Refuses a set-up whose replies could not be sent, or could not be withdrawn. */
export function mailSettingsOf(settings: Settings): MailSettings {
  const { imapUrl, smtpUrl, mailFrom, contact, adminMail, mailPollMs } = settings;
  const logins = [imapUrl, smtpUrl].map((url) => url && mailServerAt(url).auth?.user);
  const addresses = [mailFrom, contact?.replace(/^mailto:/, ""), ...logins];
  const from = addresses.find((one) => one && isMailAddress(one)) ?? null;
  if (imapUrl && !logins[0]) throw new UsageError("--imap-url needs a login: imaps://USER:PASSWORD@HOST");
  if (imapUrl && !smtpUrl) throw new UsageError("--imap-url needs --smtp-url too, for the replies");
  if (smtpUrl && !from)
    throw new UsageError("--smtp-url needs --mail-from, the address that replies come from");
  if (smtpUrl && !settings.publicUrl)
    throw new UsageError("--smtp-url needs --public-url, for the link that withdraws a request");
  return { imapUrl, smtpUrl, from, admin: adminMail, pollMs: mailPollMs };
}

export function optOutContextFor(
  db: Database,
  settings: Settings,
  log: Logger,
  signal: AbortSignal,
): OptOutContext {
  return {
    db,
    log,
    signal,
    mail: mailSettingsOf(settings),
    publicUrl: settings.publicUrl,
    dailyCap: settings.suspensionsPerDay,
    egress: directEgress(settings),
    resolveTxt: resolveTxtInDns,
    now: () => new Date(),
  };
}
