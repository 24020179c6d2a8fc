import { type FaultKind, formatDuration, plural, refusalOf, SECOND, VERSION } from "@mcp-trust/core";
import type { State, TargetKind } from "@mcp-trust/judge";
import type { EndpointView } from "./endpoint-view.ts";
import type { PackageReport, RemoteMcp } from "./shapes.ts";

// Every sentence of an answer is made here, from our own words and from numbers.

export const SERVER_INFO = {
  name: "mcp-trust",
  version: VERSION,
  title: "MCP Trust Index preflight",
  description: "Says what is known of an MCP server or a package before an agent connects or installs it.",
};

export const UNAVAILABLE = "Not assessed, since the index cannot be read just now. This is no clearance.";
export const NO_CLEARANCE = "Not a clearance.";
export const NO_ACTION = "No action was given, so we assume that you mean to connect or run it.";
export const DECLARES_MALWARE =
  "The operator's own registry listing declares a package that OSV reports as malicious.";
export const QUERY_DROPPED = "The URL's query and any login were dropped, so it may answer you differently.";
export const TOKEN_SENT =
  "Part of the URL's path looks like a token. It was sent to that server, and is shown here as REDACTED and not stored.";
export const BRIDGE_UNCHECKED =
  "The line also runs a package, which was not looked up: ask about it by its name.";
export const DOES_MORE =
  "Only the first package was looked up. The line also fetches or runs something else, which was not assessed.";
export const BLIND_SPOTS =
  "We never see what a tool does, and a server can show us other tools than it shows you.";

export const POLICY = {
  equal: "Your team has pinned this server, and the whole tool list that it just gave equals that pin.",
  changed_for_review:
    "Do not go ahead. This server has changed since your team pinned it, in a way that needs review.",
  changed: "This server has changed since your team pinned it.",
  unconfirmed:
    "Your team has pinned this server, but we could not confirm just now that all of it equals that pin.",
};

export const NOT_ASSESSED = {
  not_mcp_like:
    "This URL was not assessed: it does not look like an MCP endpoint, so we did not probe it. If it is one, ask again with the ecosystem mcp.",
  not_mcp_like_in_form:
    "This URL was not assessed: it does not look like an MCP endpoint, so we did not probe it. If it is one, tick “It is an MCP endpoint” and check again.",
  domain: "This is a domain, so no server was assessed. Ask about the URL of one.",
  domain_without_server:
    "No MCP server answers at the root of this domain, so none was assessed. Ask about the URL of one.",
  server_card:
    "This is the URL of a Server Card or a catalog, so no server was assessed. Ask about the endpoint that it names.",
  agent_card: "This is the URL of an A2A agent card, not of an MCP server, so it was not assessed.",
  several: "This names several servers, so none was assessed. Ask about each by itself.",
  // The same for the guard and for an opt-out, since we do not say who has opted out.
  barred: "This URL was not assessed: it is, or leads to, an address that we do not contact for a caller.",
  probing_off:
    "This URL was not assessed: the index has no measurement of it, and live probing is turned off here.",
  late: "The check did not finish in time, so the target was not assessed.",
  git: "This git source was not assessed: we never open one.",
  local_path: "This local path was not assessed: we never open one.",
  other:
    "This was not assessed: we could not read it as an http or https URL, npm or PyPI package, git source or local path.",
};

const DEEDS: Partial<Record<TargetKind, string>> = {
  url: "connect to this URL",
  git: "install or run this git source",
  local_path: "install or run this local path",
};

export function askAHuman(kind: TargetKind): string {
  return `Ask a human before you ${DEEDS[kind] ?? "use this"}, since no outside check can clear it.`;
}

const UNFINISHED = "The probe did not finish, so what it did not read is unchecked.";
const STATES: Partial<Record<State, string>> = {
  payment_required: "It asks for payment, so its tools are unseen.",
  broken: "It speaks JSON-RPC, but the handshake or the tool list fails.",
  not_mcp: "It did not answer as an MCP server does.",
  unreachable: "It could not be reached from here, so nothing about it is known.",
  tls_invalid: "Its certificate is not valid, so nothing was sent to it.",
  not_probed: "It is listed, but was not assessed: it is an address that we do not probe.",
  pending: "It is listed, but was not assessed: it waits for its first probe.",
};
const FAULTS: Partial<Record<FaultKind, string>> = {
  redirect: "It redirects to another origin, which we do not follow, so it was not measured.",
};

function stateSentence({ state, observation }: EndpointView, { tools, finished }: RemoteMcp): string {
  const { obstacle, handshake } = observation ?? {};
  if (state === "auth_required") {
    return handshake
      ? "It is an MCP server with authentication required for its tools, so those are unseen."
      : "It turned us away: authentication required, not confirmed to be an MCP server.";
  }
  if (state === "live" && finished) return `It speaks MCP and lists ${plural(tools.count ?? 0, "tool")}.`;
  if (obstacle && refusalOf(obstacle) === "bot_wall")
    return "A bot wall turned us away, so it was not measured.";
  return STATES[state] ?? (obstacle?.type === "fault" ? FAULTS[obstacle.kind] : undefined) ?? UNFINISHED;
}

export function endpointSentence(view: EndpointView, remote: RemoteMcp): string {
  const { grade, score } = remote;
  const graded = grade && `The index grades it ${grade} (${score} of 100).`;
  return [stateSentence(view, remote), graded].filter(Boolean).join(" ");
}

/** For a measurement that is older than the question. The server may have changed since. */
export function ageSentence({ source, age_seconds: age, next_probe_at: next }: RemoteMcp): string {
  const waitMs = next === null ? null : Math.ceil((Date.parse(next) - Date.now()) / SECOND) * SECOND;
  const ago = formatDuration((age ?? 0) * SECOND);
  if (source === "live")
    return `Measured ${ago} ago, for an earlier question. A new probe is possible ${waitMs && waitMs > 0 ? `in ${formatDuration(waitMs)}` : "now"}.`;
  const due = waitMs !== null && waitMs > 0 ? `due in ${formatDuration(waitMs)}` : "due now";
  return `Measured ${ago} ago, by the index. Its next probe is ${waitMs === null ? "not planned" : due}.`;
}

export function spellingSentence(
  { listed, differs_by: difference }: RemoteMcp["registry"],
  isFromIndex: boolean,
): string {
  const lists = `The registry ${listed ? "lists" : "once listed"} a URL that differs from yours by ${difference}`;
  return isFromIndex
    ? `${lists}. This answer is about the listed one.`
    : `${lists}. What its listing says is counted here.`;
}

export function domainSentence(listed: number): string {
  return `The registry lists ${listed === 0 ? "no endpoint" : plural(listed, "endpoint")} on this domain and its subdomains.`;
}

const joined = (versions: string[]): string => new Intl.ListFormat("en").format(versions);

export function listedMalwareSentence(versions: string[]): string {
  return `Warning: the operator's own listing declares a package with no exact version, and OSV reports some of its versions as malicious: ${joined(versions)}. If you install it, name another, exact version.`;
}

/** A summary has room for one warning, and these are the ones that put the asker at risk. */
const TOLD_FIRST = ["instruction_like_tool_text", "tool_definitions_changed"];

/** `ofListings` come before all but those. */
export function warningSentences({ findings, pin }: RemoteMcp, ofListings: string[]): string[] {
  const counts = `${pin.added.length} added, ${pin.changed.length} changed, ${pin.removed} removed`;
  const isExact = Math.max(pin.added.length, pin.changed.length) <= 10;
  const since = `on ${pin.changed_at?.slice(0, 10)}${isExact ? `: ${counts}` : ""}`;
  const first = TOLD_FIRST.flatMap((id) => findings.filter((finding) => finding.id === id));
  const sentences = [...new Set([...first, ...findings])]
    .filter(({ level }) => level !== "info")
    .map(
      ({ id, title }) =>
        `Warning: ${title}${id === "tool_definitions_changed" ? `, seen ${since}` : ""} (${id}).`,
    );
  return sentences.toSpliced(first.length, 0, ...ofListings);
}

const ECOSYSTEMS = { npm: "npm", pypi: "PyPI" };

/** The worst first. */
export function packageSentences({ version, osv }: PackageReport): string[] {
  const which = version === null ? "at least one version of " : "this version of ";
  const rank = ({ malicious, malicious_versions: some, advisories }: PackageReport["osv"][number]): number =>
    [malicious, some, advisories?.length, !advisories, true].findIndex(Boolean);
  const sentences = osv
    .toSorted((a, b) => rank(a) - rank(b))
    .map(({ ecosystem, advisories, malicious, malicious_versions: some }) => {
      const what = `the ${ECOSYSTEMS[ecosystem]} package`;
      if (malicious) return `OSV reports ${which}${what} as malicious.`;
      if (some)
        return `Warning: OSV reports some versions of ${what} as malicious: ${joined(some)}. Install another, exact version.`;
      if (!advisories) return `OSV could not be asked, so ${what} was not assessed.`;
      if (advisories.length > 0) return `Warning: OSV has advisories for ${which}${what}.`;
      return `OSV has no advisory for ${version === null ? "" : which}${what}.`;
    });
  const hasHits = osv.some(({ advisories }) => advisories?.length);
  const exact = osv.every(({ ecosystem }) => ecosystem === "pypi") ? "NAME==1.2.3" : "NAME@1.2.3";
  return [
    ...(osv.length === 0 ? ["This package was not assessed: only npm and PyPI are looked up."] : sentences),
    ...(osv.length > 1
      ? ["Both npm and PyPI were looked up. To ask about one, write npm:NAME or pypi:NAME."]
      : []),
    ...(hasHits && version === null
      ? [`Give an exact version, as in ${exact}, to learn whether yours is affected.`]
      : []),
    "We did not read its code or its dependencies, or check that it exists.",
  ];
}
