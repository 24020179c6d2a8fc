import type { DiscoveryReport } from "@mcp-trust/card";
import { type Observation, refusalOf, transportOf } from "@mcp-trust/core";
import { shortHash } from "@mcp-trust/drift";
import {
  CHANGE_WARNS_MS,
  type Finding,
  type ListedPackage,
  type PinNews,
  RULES,
  type ServerCardStatus,
  type State,
  type Verdict,
} from "@mcp-trust/judge";
import type { ToolSummary } from "./details.ts";
import type { PinStanding } from "./policy.ts";
import type { RemoteMcp, ShownFinding } from "./shapes.ts";
import { escaped, NOTICE, safeName, safeNames } from "./untrusted.ts";

/** What is known of one endpoint, from the index or from a live probe. */
export interface EndpointView {
  source: RemoteMcp["source"];
  url: string;
  state: State;
  /** Without its tools and instructions. Null when it has not been probed. */
  observation: Observation | null;
  verdict: Pick<Verdict, "reason" | "findings" | "flags" | "tools"> | null;
  /** The first of them, from a live probe. The index is asked for its own. */
  tools?: ToolSummary[];
  nextProbeAt: Date | null;
  pin: PinNews;
  /** Against the team's lock file, for a server that is in it. */
  standing?: PinStanding;
  card: { status: ServerCardStatus | null; report: DiscoveryReport | null };
}

/** What the registry says of it. */
export interface Listed {
  registry: RemoteMcp["registry"];
  findings: Finding[];
  /** The operator's own listing declares a package that is known as malware. */
  declaresMalware: boolean;
  /** It names no exact version of a package, and these versions of it were malware. */
  maliciousVersions?: string[];
  packages?: ListedPackage[];
  /** As the registry lists it. */
  url?: string;
}

const EXCERPTS = 3;

function shown(id: string, about: Partial<Pick<Finding, "level" | "owasp" | "tools">> = {}): ShownFinding[] {
  const rule = RULES.find((one) => one.id === id);
  const tools = about.tools?.length ? safeNames(about.tools) : undefined;
  if (!rule) return [];
  const { level = rule.level, owasp = rule.owasp } = about;
  return [{ id, level, title: rule.title, owasp, tools }];
}

/** A finding's own message quotes the server at length, so only its rule's title is passed on. */
function findingsOf({ verdict, pin, observation }: EndpointView, listed: Listed): ShownFinding[] {
  const isRecent = pin.changedAt !== undefined && Date.now() - Date.parse(pin.changedAt) < CHANGE_WARNS_MS;
  const all = [
    ...(isRecent ? shown("tool_definitions_changed", { tools: [...pin.added, ...pin.changed] }) : []),
    ...(pin.status === "not_recorded" && observation?.list ? shown("tool_pin_not_recorded") : []),
    ...[...listed.findings, ...(verdict?.findings ?? [])].flatMap((finding) => shown(finding.id, finding)),
  ];
  const excerpts = (verdict?.flags ?? [])
    .filter(({ kind, waived }, at, flags) => waived === null && flags[at - 1]?.kind !== kind)
    .slice(0, EXCERPTS)
    .map(({ kind, matched }) => ({ kind, untrusted_excerpt: escaped(matched) }));
  return ["error", "warn", "info"]
    .flatMap((level) =>
      all.filter((one, at) => one.level === level && all.findIndex(({ id }) => id === one.id) === at),
    )
    .map((one) => (one.id === "instruction_like_tool_text" ? { ...one, evidence: excerpts } : one));
}

function authOf({ state, observation }: EndpointView): RemoteMcp["auth"] {
  const servers = observation?.oauth?.authorizationServers ?? [];
  return {
    required: state === "live" ? false : state === "auth_required" ? true : null,
    payment_required: state === "payment_required",
    mcp_confirmed: Boolean(observation?.handshake),
    oauth: servers.length > 0,
    authorization_servers: safeNames(servers.map((url) => (URL.canParse(url) ? new URL(url).hostname : url))),
  };
}

function toolsOf({ verdict, observation, source }: EndpointView): RemoteMcp["tools"] {
  const { tools, findings = [] } = verdict ?? {};
  // The index has read the list in earlier rounds too.
  const wasReadTwice = source === "index" || observation?.confirmingList?.complete;
  return {
    count: tools?.count ?? null,
    hash: tools ? shortHash(tools.digest) : null,
    need_approval: safeNames(findings.find(({ id }) => id === "consequential_tools")?.tools ?? []),
    stability: tools?.unstable.length ? "unstable" : tools && wasReadTwice ? "stable" : "unknown",
  };
}

/** Whether a limit of ours ended the probe, as opposed to the server turning us away. */
function wasCutShort({ observation, state }: EndpointView): boolean {
  if (observation === null) return state !== "not_probed";
  const { obstacle, list, confirmingList } = observation;
  const isOurs = obstacle?.type === "fault" && ["cap", "ours", "proxy"].includes(obstacle.kind);
  return (
    isOurs ||
    list?.complete === false ||
    confirmingList?.complete === false ||
    (obstacle !== null && refusalOf(obstacle) === "rate_limit")
  );
}

export function remoteMcpOf(view: EndpointView, listed: Listed): RemoteMcp {
  const { observation, pin, card, url } = view;
  const { handshake, tls, at = null } = observation ?? {};
  const { name = null, version = null } = handshake?.serverInfo ?? {};
  const isPlain = url.startsWith("http:");
  return {
    notice: NOTICE,
    url,
    source: view.source,
    state: view.state,
    finished: !wasCutShort(view),
    measured_at: at,
    age_seconds: at === null ? null : Math.max(0, Math.round((Date.now() - Date.parse(at)) / 1000)),
    next_probe_at: view.nextProbeAt?.toISOString() ?? null,
    transport: handshake ? transportOf(handshake.dialect) : null,
    tls: {
      valid: isPlain ? false : tls ? tls.problem === null : null,
      protocol: tls?.protocol ?? null,
      problem: isPlain ? "plain_http" : (tls?.problem ?? null),
      expires_at: tls?.validTo ?? null,
    },
    protocol: /^\d{4}-\d\d-\d\d$/.exec(handshake?.protocolVersion ?? "")?.[0] ?? null,
    server: handshake
      ? { self_reported: true, name: name && safeName(name), version: version && safeName(version) }
      : null,
    auth: authOf(view),
    tools: toolsOf(view),
    pin: {
      status: pin.status,
      changed_at: pin.changedAt ?? null,
      added: safeNames(pin.added),
      changed: safeNames(pin.changed),
      removed: pin.removed,
    },
    registry: listed.registry,
    card: { status: card.status, summary: card.report?.summary ?? null },
    findings: findingsOf(view, listed),
  };
}
