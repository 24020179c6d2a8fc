import { type FaultKind, formatDuration, plural, refusalOf, VERSION } from "@mcp-trust/core";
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
    "This URL was not assessed: it does not look like an MCP endpoint, so we did not probe it. If it is one, mention MCP in the action.",
  // The same for the guard and for an opt-out, since we do not say who has opted out.
  barred: "This URL was not assessed: it is, or leads to, an address that we do not contact for a caller.",
  probing_off:
    "This URL was not assessed: the registry does not list it, and live probing is turned off here.",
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
  const { source, age_seconds: age, grade, score } = remote;
  const graded = grade ? `, and grades it ${grade} (${score} of 100)` : "";
  const measured =
    source === "index" &&
    age !== null &&
    `The index last probed it ${formatDuration(age * 1000)} ago${graded}.`;
  return [stateSentence(view, remote), measured].filter(Boolean).join(" ");
}

/** A summary has room for one warning, and these are the ones that put the asker at risk. */
const TOLD_FIRST = ["instruction_like_tool_text", "tool_definitions_changed"];

export function warningSentences({ findings, pin }: RemoteMcp): string[] {
  const counts = `${pin.added.length} added, ${pin.changed.length} changed, ${pin.removed} removed`;
  const isExact = Math.max(pin.added.length, pin.changed.length) <= 10;
  const since = `on ${pin.changed_at?.slice(0, 10)}${isExact ? `: ${counts}` : ""}`;
  const first = TOLD_FIRST.flatMap((id) => findings.filter((finding) => finding.id === id));
  return [...new Set([...first, ...findings])]
    .filter(({ level }) => level !== "info")
    .map(
      ({ id, title }) =>
        `Warning: ${title}${id === "tool_definitions_changed" ? `, seen ${since}` : ""} (${id}).`,
    );
}

const ECOSYSTEMS = { npm: "npm", pypi: "PyPI" };

/** The worst first. */
export function packageSentences({ version, osv }: PackageReport): string[] {
  const which = version === null ? "at least one version of " : "this version of ";
  const rank = ({ malicious, advisories }: PackageReport["osv"][number]): number =>
    malicious ? 0 : advisories?.length ? 1 : advisories ? 3 : 2;
  const sentences = osv
    .toSorted((a, b) => rank(a) - rank(b))
    .map(({ ecosystem, advisories, malicious }) => {
      const what = `the ${ECOSYSTEMS[ecosystem]} package`;
      if (malicious) return `OSV reports ${which}${what} as malicious.`;
      if (!advisories) return `OSV could not be asked, so ${what} was not assessed.`;
      if (advisories.length > 0) return `Warning: OSV has advisories for ${which}${what}.`;
      return `OSV has no advisory for ${version === null ? "" : which}${what}.`;
    });
  const hasHits = osv.some(({ advisories }) => advisories?.length);
  return [
    ...(osv.length === 0 ? ["This package was not assessed: only npm and PyPI are looked up."] : sentences),
    ...(osv.length > 1 ? ["No ecosystem was given, so both npm and PyPI were looked up."] : []),
    ...(hasHits && version === null ? ["Give an exact version to learn whether yours is affected."] : []),
    "We did not read its code or its dependencies, or check that it exists.",
  ];
}
