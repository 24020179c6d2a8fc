import { domainToASCII } from "node:url";
import { DAY, formatDuration, HOUR, MINUTE, parseDuration, SECOND, UsageError } from "@mcp-trust/core";
import { holdsNoPublicAddress, type Network, parseNetwork } from "@mcp-trust/egress/addresses";

interface Setting<Value> {
  flag: string;
  variable?: string;
  help: string;
  /** What a good value looks like, for the error message. */
  expects: string;
  fallback: Value;
  /** It may hold a password, so a bad value is not echoed. */
  isSecret?: boolean;
  /** It may be given more than once. */
  isList?: boolean;
  parse(text: string): Value | undefined;
}

type SettingParser<Value> = Pick<Setting<Value>, "expects" | "parse" | "isList" | "isSecret">;

function setting<Value, Fallback extends Value | null>(
  flag: string,
  fallback: Fallback,
  reader: SettingParser<Value>,
  help: string,
  variable?: string,
): Setting<Value | Fallback> {
  return { flag, fallback, help, variable, ...reader };
}

const text: SettingParser<string> = { expects: "some text", parse: (value) => value };

function duration(least: number, most: number): SettingParser<number> {
  return {
    expects: `a duration such as 150ms, 5s or 6h, from ${formatDuration(least)} to ${formatDuration(most)}`,
    parse(value) {
      const ms = value === "0" ? 0 : parseDuration(value);
      return ms !== null && ms >= least && ms <= most ? ms : undefined;
    },
  };
}

function integer(least: number, most: number): SettingParser<number> {
  return {
    expects: `a whole number from ${least} to ${most}`,
    parse: (value) => (/^\d+$/.test(value) && +value >= least && +value <= most ? +value : undefined),
  };
}

function isWebUrl(value: string): boolean {
  return /^https?:\/\/[^/@]+(?:\/|$)/i.test(value) && URL.canParse(value);
}

const webUrl: SettingParser<string> = {
  expects: "an http or https URL with no login in it",
  isSecret: true,
  parse: (value) => (isWebUrl(value) ? new URL(value).href : undefined),
};

function serviceUrl(...schemes: string[]): SettingParser<string> {
  const parse = (value: string): string | undefined =>
    schemes.some((scheme) => value.startsWith(`${scheme}://`)) ? value : undefined;
  return { expects: `a ${schemes[0]}:// URL`, isSecret: true, parse };
}

/** A bare `#`, `/` or `?` in a password would move part of it into the host or the path, and so into a log. */
function mailServerUrl(protocol: string): SettingParser<string> {
  const shape = new RegExp(`^${protocol}s?://(?:[^/?#]+@)?[^/?#@]+(?:/[^?#@]*)?$`);
  return {
    expects: `a URL like ${protocol}s://USER:PASSWORD@HOST, with any / ? or # in the password percent-encoded`,
    isSecret: true,
    parse: (value) => (shape.test(value) && URL.canParse(value) ? value : undefined),
  };
}

const mailAddress: SettingParser<string> = {
  expects: "one mail address",
  parse: (value) => (/^[\w.+'-]+@[a-z\d-]+(?:\.[a-z\d-]+)*$/i.test(value) ? value : undefined),
};

function items(value: string): string[] {
  return value.split(/[\s,]+/).filter(Boolean);
}

const networks: SettingParser<Network[]> = {
  expects: "CIDRs such as 127.0.0.1/32, with commas between them",
  isList: true,
  parse(value) {
    const parsed = items(value).map(parseNetwork);
    return parsed.length > 0 && parsed.every((network) => network !== null) ? parsed : undefined;
  },
};

const registry: SettingParser<string> = {
  expects: "an http or https URL with no login in it, or the path of a file",
  isSecret: true,
  parse: (value) => (isWebUrl(value) || !value.includes("://") ? value : undefined),
};

// It goes into a header, so it is held to plain characters.
const contact: SettingParser<string> = {
  expects: "a mail address or an http(s) URL",
  parse: (value) =>
    /^(?:(?:mailto:)?[\w.+'-]+@[\w.-]+|https?:\/\/[!#-'*-:=?-~]+)$/.test(value) ? value : undefined,
};

const publicUrl: SettingParser<string> = {
  ...webUrl,
  parse: (value) =>
    webUrl
      .parse(value)
      ?.replace(/[?#].*/, "")
      .replace(/(?:\/trust)?\/*$/, ""),
};

const folderUrl: SettingParser<string> = {
  ...webUrl,
  parse: (value) => webUrl.parse(value)?.replace(/(?:\/index\.html|\/*)(?:[?#].*)?$/, ""),
};

const controlUrl: SettingParser<string> = {
  ...webUrl,
  parse: (value) => (value === "none" ? value : webUrl.parse(value)),
};
const globs: SettingParser<string[]> = { expects: "globs", isList: true, parse: items };
const suffixes: SettingParser<string[]> = {
  expects: "domain names such as apps.example.com, with commas between them",
  isList: true,
  parse(value) {
    const names = items(value).map((name) => domainToASCII(name.replace(/^\*?\.|\.$/g, "")));
    const areNames = items(value).every((name) => !/[/?#\\]/.test(name));
    return areNames && names.every((name) => /^(?:[\w-]+\.)*[a-z][\w-]*$/.test(name)) ? names : undefined;
  },
};
const onOrOff: SettingParser<boolean> = {
  expects: "on or off",
  parse: (value) =>
    /^(?:on|true|1)$/i.test(value) ? true : /^(?:off|false|0)$/i.test(value) ? false : undefined,
};
const quota = integer(1, 1_000_000);
const LEVELS = ["debug", "info", "warn", "error", "silent"];
const level: SettingParser<string> = {
  expects: LEVELS.join(", "),
  parse: (value) => LEVELS.find((one) => one === value),
};

export const SETTINGS = {
  dataDir: setting("data-dir", "./data", text, "folder of the embedded database"),
  databaseUrl: setting(
    "database-url",
    null,
    serviceUrl("postgres", "postgresql"),
    "use Postgres",
    "DATABASE_URL",
  ),
  redisUrl: setting(
    "redis-url",
    null,
    serviceUrl("redis", "rediss"),
    "share probes through Redis",
    "REDIS_URL",
  ),
  registry: setting("registry", null, registry, "base URL or saved file (default: the official registry)"),
  registryRetryMs: setting("registry-retry", 300 * SECOND, duration(0, HOUR), "for a page that fails (5m)"),
  osv: setting("osv", null, webUrl, "base URL of OSV (default: the official service)"),
  match: setting("match", [], globs, "index only names or hosts that fit these globs"),
  intervalMs: setting("interval", 6 * HOUR, duration(0, 365 * DAY), "between probes of an endpoint (6h)"),
  hostSpacingMs: setting("host-spacing", 5 * SECOND, duration(0, DAY), "between probes of a host (5s)"),
  concurrency: setting("concurrency", 10, integer(1, 1000), "probes in flight, over all workers (10)"),
  sharedSuffixes: setting(
    "shared-suffix",
    [],
    suffixes,
    "suffixes under which each name is its own operator",
  ),
  timeoutMs: setting("timeout", 12 * SECOND, duration(100, HOUR), "for the whole MCP conversation (12s)"),
  onlyNet: setting("only-net", [], networks, "connect to these CIDRs alone, on any port"),
  controlUrl: setting("control-url", null, controlUrl, "must answer before a failure counts (the registry)"),
  publicUrl: setting("public-url", null, publicUrl, "where this index is served"),
  exportUrl: setting(
    "export-url",
    null,
    folderUrl,
    "where an export's folder is published (PUBLIC_URL/trust)",
  ),
  dataLicence: setting("data-licence", null, text, "of our measurements in the data set, such as CC-BY-4.0"),
  disputeUrl: setting("dispute-url", null, webUrl, "a form or tracker for disputes, linked from each flag"),
  contact: setting("contact", null, contact, "how operators reach you; lifts the limit of 200 endpoints"),
  logKey: setting("log-key", null, text, "Ed25519 key that signs the log: PEM or its file (one is made)"),
  imapUrl: setting("imap-url", null, mailServerUrl("imap"), "read opt-out requests from this mailbox"),
  smtpUrl: setting("smtp-url", null, mailServerUrl("smtp"), "send opt-out replies through this server"),
  mailFrom: setting("mail-from", null, mailAddress, "sender of those replies (the contact address)"),
  adminMail: setting("admin-mail", null, mailAddress, "who is told of opt-out requests that wait"),
  mailPollMs: setting("mail-poll", MINUTE, duration(100, HOUR), "between readings of the mailbox (1m)"),
  suspensionsPerDay: setting(
    "suspensions-per-day",
    25,
    integer(0, 100_000),
    "hosts and URLs that may be suspended without proof (25)",
  ),
  liveProbes: setting("live-probes", true, onOrOff, "probe unlisted URLs for preflight: on or off (on)"),
  preflightPerCaller: setting(
    "preflight-per-caller",
    60,
    quota,
    "live look-ups a minute for one caller (60)",
  ),
  preflightPerHost: setting("preflight-per-host", 60, quota, "live probes an hour of one host (60)"),
  preflightOverall: setting("preflight-overall", 300, quota, "live look-ups a minute in all (300)"),
  trustedProxy: setting("trusted-proxy", [], networks, "CIDRs of proxies whose X-Forwarded-For is believed"),
  port: setting("port", 3000, integer(0, 65535), "of the web server (3000)"),
  bind: setting("bind", "127.0.0.1", text, "address of the web server (127.0.0.1)"),
  metricsPort: setting("metrics-port", null, integer(0, 65535), "serve /metrics on this port"),
  metricsBind: setting("metrics-bind", "127.0.0.1", text, "address for /metrics (127.0.0.1)"),
  logLevel: setting("log-level", "info", level, `${LEVELS.join(", ")} (info)`),
};

export type SettingName = keyof typeof SETTINGS;
type SettingValues = { [Name in SettingName]: (typeof SETTINGS)[Name]["fallback"] };

export interface Settings extends SettingValues {
  /** The ones that were set, as opposed to left at their defaults. */
  given: ReadonlySet<SettingName>;
}

export function variableOf({ flag, variable }: Pick<Setting<unknown>, "flag" | "variable">): string {
  return variable ?? `MCP_TRUST_${flag.toUpperCase().replaceAll("-", "_")}`;
}

function refuseImpoliteness(settings: SettingValues): void {
  if (holdsNoPublicAddress(settings.onlyNet)) return;
  const impolite = [
    settings.intervalMs < SETTINGS.intervalMs.fallback && "an interval under 6h",
    settings.hostSpacingMs < SETTINGS.hostSpacingMs.fallback && "a host-spacing under 5s",
    settings.concurrency > SETTINGS.concurrency.fallback && "a concurrency over 10",
  ].find(Boolean);
  if (impolite)
    throw new UsageError(`${impolite} is refused unless --only-net holds private addresses alone`);
}

/** A flag wins over its variable, and an empty variable counts as unset. */
export function readSettings(flags: ReadonlyMap<string, string>, env: NodeJS.ProcessEnv): Settings {
  const given = new Set<SettingName>();
  const entries = Object.entries(SETTINGS).map(([name, one]) => {
    const source = flags.has(one.flag) ? `--${one.flag}` : variableOf(one);
    const written = flags.get(one.flag)?.trim() ?? (env[source]?.trim() || undefined);
    if (written === undefined) return [name, one.fallback];
    const value = written === "" ? undefined : one.parse(written);
    if (value === undefined)
      throw new UsageError(`${source} must be ${one.expects}${one.isSecret ? "" : `, not "${written}"`}`);
    given.add(name as SettingName);
    return [name, value];
  });
  const values: SettingValues = Object.fromEntries(entries);
  refuseImpoliteness(values);
  if (values.redisUrl && !values.databaseUrl) throw new UsageError("REDIS_URL needs DATABASE_URL too");
  return { ...values, given };
}
