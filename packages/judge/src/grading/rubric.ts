import { DAY, type Observation, plural, utc, visible } from "@mcp-trust/core";
import type { Flag } from "../flags/flagging.ts";
import { FLAG_KINDS, FLAG_MEANINGS, type FlagKind } from "../flags/index.ts";
import { adviceFor } from "./advice.ts";
import { countsAs, FAILURE_PHRASES, type Standing, type State } from "./state.ts";

export const RUBRIC_VERSION = 1;
export const COUNTED_ROUNDS = 28;

export interface Round {
  at: string;
  state: State;
  /** Only a successful round has one. */
  latencyMs: number | null;
  score: number | null;
}

/** All that a grade is computed from. */
export interface Evidence extends Standing {
  observation: Observation;
  /** The counted rounds, oldest first, this one last. */
  rounds: readonly Round[];
  flags: readonly Flag[];
  /** A developer's own server on loopback has no use for TLS. */
  excusePlainHttp: boolean;
  /** Leaves out how few days the certificate has left. */
  excuseExpiry?: boolean;
}

export interface RubricLine {
  id: string;
  points: number;
  title: string;
  fix: string;
  /** What was seen, when the line applies. */
  evidence(seen: Evidence): string | null;
  /** Replaces `fix` where that would be wrong advice. */
  fixFor?(seen: Evidence): string | false | null;
  /** The part of `points` that is lost. All of it, unless given. */
  share?(seen: Evidence): number;
}

export function daysLeft({ tls, at }: Observation): number | null {
  return tls?.validTo && tls.problem === null ? (Date.parse(tls.validTo) - Date.parse(at)) / DAY : null;
}

function lifetimeDays({ tls }: Observation): number {
  return (Date.parse(tls?.validTo ?? "") - Date.parse(tls?.validFrom ?? "")) / DAY;
}

/** Clients renew with a third of the lifetime left, so with a quarter left nobody is late. */
export function isRenewedInTime(observation: Observation): boolean {
  const days = daysLeft(observation);
  return days !== null && days >= lifetimeDays(observation) / 4;
}

export function describeExpiry(observation: Observation): string {
  const lifetime = Math.round(lifetimeDays(observation));
  const left = plural(Math.floor(daysLeft(observation) ?? 0), "day");
  return [
    `The certificate has ${left} left, until ${utc(observation.tls?.validTo ?? observation.at)}.`,
    lifetime <= 47 && `It is short-lived by design: issued for ${plural(lifetime, "day")}.`,
    isRenewedInTime(observation) &&
      "A quarter or more of its lifetime is left, so its renewal is not overdue: this is a limit of our rubric.",
  ]
    .filter(Boolean)
    .join(" ");
}

function latencyWithin(over: number, upTo: number): RubricLine["evidence"] {
  return ({ rounds }) => {
    const latency = rounds.at(-1)?.latencyMs ?? 0;
    return latency > over && latency <= upTo ? `Connecting and the handshake took ${latency} ms.` : null;
  };
}

function failedRounds({ rounds }: Evidence): Round[] {
  return rounds.filter((round) => countsAs(round.state) === "failure");
}

function flagLine(kind: FlagKind): RubricLine {
  const { title, fix } = FLAG_MEANINGS[kind];
  const evidence = ({ flags }: Evidence): string | null => {
    const flag = flags.find((one) => one.kind === kind && one.waived === null);
    if (!flag) return null;
    const where = flag.tool === null ? "the server's instructions" : `the tool "${flag.tool}"`;
    return visible(`A pattern matched in ${where}: "${flag.matched}".`);
  };
  return { id: kind, points: 25, title, fix, evidence };
}

/** States whose cause, and its fix, another line gives. */
const HAVE_OWN_LINE: State[] = ["unreachable", "not_mcp", "tls_invalid"];

const SPEED_UP = "Answer the handshake without waiting on other services, and keep one instance warm.";

/** The one table that computes a score. docs/rubric.md is checked against it. */
export const RUBRIC: readonly RubricLine[] = [
  {
    id: "no_mcp_answer",
    points: 45,
    title: "Unreachable, or not an MCP server",
    fix: "Serve MCP at the listed URL, or correct or delete the listing.",
    fixFor: ({ observation }) => adviceFor(observation),
    evidence: ({ state, reason }) => (state === "unreachable" || state === "not_mcp" ? reason : null),
  },
  {
    id: "no_valid_tls",
    points: 35,
    title: "Invalid certificate, or plain http",
    fix: "List an https URL, and serve a trusted certificate for its name with the whole chain.",
    fixFor: ({ state, observation }) =>
      state === "tls_invalid" ? adviceFor(observation) : "Serve the endpoint over https, and list that URL.",
    evidence({ state, reason, observation, excusePlainHttp }) {
      if (state === "tls_invalid") return reason;
      return observation.url.startsWith("http:") && !excusePlainHttp ? "The URL is plain http." : null;
    },
  },
  {
    id: "certificate_expiring",
    points: 10,
    title: "A valid certificate with under 14 days left",
    fix: "Renew the certificate earlier.",
    fixFor: ({ observation }) =>
      isRenewedInTime(observation) && "None is needed. Our rubric counts days, whatever the lifetime.",
    evidence: ({ observation, excuseExpiry }) =>
      !excuseExpiry && (daysLeft(observation) ?? Infinity) < 14 ? describeExpiry(observation) : null,
  },
  {
    id: "very_slow",
    points: 15,
    title: "Latency over 5 s",
    fix: SPEED_UP,
    evidence: latencyWithin(5000, Infinity),
  },
  {
    id: "slow",
    points: 5,
    title: "Latency over 1.5 s, up to 5 s",
    fix: SPEED_UP,
    evidence: latencyWithin(1500, 5000),
  },
  {
    id: "no_confirmed_handshake",
    points: 15,
    title: "No confirmed handshake and tool list",
    fix: "Answer the handshake and tools/list, for any caller. Calls can still need sign-in or payment.",
    fixFor: ({ state, observation }) =>
      HAVE_OWN_LINE.includes(state)
        ? "None of its own: it follows from the fault above."
        : adviceFor(observation),
    evidence: ({ state, reason }) => (state === "live" ? null : reason),
  },
  {
    id: "failed_rounds",
    points: 20,
    title: `Failed rounds, by their share of the last ${COUNTED_ROUNDS}`,
    fix: "Keep the server up. The points come back as failed rounds leave the window.",
    fixFor: ({ state }) =>
      countsAs(state) === "failure"
        ? "Mend the fault above. These points then come back as failed rounds leave the window."
        : "None is needed while it stays up. The points come back as failed rounds leave the window.",
    evidence(seen) {
      const failed = failedRounds(seen);
      const latest = failed.at(-1);
      if (!latest) return null;
      const count = `${failed.length} of ${plural(seen.rounds.length, "counted round")}`;
      return `${count} failed. In the last of them, on ${utc(latest.at)}, ${FAILURE_PHRASES[latest.state]}.`;
    },
    share: (seen) => failedRounds(seen).length / seen.rounds.length,
  },
  ...FLAG_KINDS.map(flagLine),
];
