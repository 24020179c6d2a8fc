import { countsAs, FLAG_MEANINGS, type State } from "@mcp-trust/judge";
import type { PreflightResult, RemoteMcp } from "@mcp-trust/preflight";
import { STATE_WORDS, type Tone } from "../html/vocabulary.ts";

export interface Headline {
  label: string;
  tone: Tone;
  title: string;
}

/** None is green, since none is a clearance. */
const UNKNOWN = { label: "Unknown", tone: "none" } as const;
const WARNING = { label: "Warning", tone: "warn" } as const;

const FAILURES: Partial<Record<State, string>> = {
  unreachable: "It is down, or out of our reach",
  tls_invalid: "Its certificate is not valid",
};

function ofEndpoint({ findings, state: written, auth }: RemoteMcp, { details }: PreflightResult): Headline {
  const state = written as State;
  const flag = details.flags?.find(({ waived }) => waived === null);
  if (flag) return { label: "Flagged", tone: "bad", title: FLAG_MEANINGS[flag.kind].title };
  const { label, tone } = STATE_WORDS[state];
  if (countsAs(state) === "failure")
    return { label, tone, title: FAILURES[state] ?? "It does not work as an MCP server" };
  if (details.malware) return { ...WARNING, title: "Some versions of its package were malicious" };
  const worst = findings.find(({ level }) => level !== "info");
  if (worst)
    return { ...(worst.level === "error" ? { label: "Error", tone: "bad" } : WARNING), title: worst.title };
  if (state === "live") return { label: "No warning", tone: "none", title: "We found nothing against it" };
  if (countsAs(state) === null) return { ...UNKNOWN, title: "It was not measured" };
  return {
    label,
    tone,
    title: auth.oauth ? "It uses OAuth, so its tools are unseen" : "Its tools are unseen",
  };
}

/** The worst that is known, which a person should read first. */
export function headlineOf(result: PreflightResult): Headline {
  const { verdict, raised, data } = result.answer;
  if (verdict === "deny") return { label: "Stop", tone: "bad", title: "Reported as malware" };
  if (data.remote_mcp) return ofEndpoint(data.remote_mcp, result);
  if (result.details.malware || data.package?.osv.some((one) => one.malicious_versions))
    return { ...WARNING, title: "Some versions were malicious" };
  if (raised === "warn") return { ...WARNING, title: "It has advisories" };
  if (raised === "no_known_issues")
    return { label: "No known issues", tone: "none", title: "No advisory is known" };
  return { ...UNKNOWN, title: data.assessed ? "Only a part was assessed" : "Not assessed" };
}
