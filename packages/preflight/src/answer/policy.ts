import { type Observation, type TypedUrl, typedUrl } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import { compareWithPin, type LockEntry, pinOf } from "@mcp-trust/engine";
import { judgeRound } from "@mcp-trust/judge";
import type { PastedUrl } from "@mcp-trust/sources/pasted";
import type { Answer } from "./shapes.ts";
import { BLIND_SPOTS, POLICY } from "./words.ts";

/** How a server stands against the team's pin of it. */
export type PinStanding = keyof typeof POLICY;

/** A server that the team has pinned, at the very URL of its pin. */
export interface PinnedServer extends TypedUrl {
  pin: LockEntry;
  droppedCredential: boolean;
  /** The question held nothing that we leave out: no credential, placeholder, header or command. */
  isAskedWhole: boolean;
}

export function pinnedServer({ url, written, isPart }: PastedUrl, pins: LockEntry[]): PinnedServer | null {
  const typed = typedUrl(url);
  const pin = typed && pins.find(({ id }) => id === endpointIdOf(typed.url));
  return pin ? { ...typed, pin, isAskedWhole: !typed.droppedCredential && !isPart && url === written } : null;
}

export function standingAgainst({ pin, isAskedWhole }: PinnedServer, observation: Observation): PinStanding {
  const measurement = { observation, ...judgeRound({ observation }) };
  const { severity, toolsSeen } = compareWithPin(pin, measurement);
  if (severity) return severity === "review" ? "changed_for_review" : "changed";
  const seen = pinOf(measurement);
  // A comparison passes over tools that differ at each read, and over a challenge that takes a request of its own.
  const isWhole =
    toolsSeen &&
    "toolsHash" in seen &&
    seen.toolsHash === pin.toolsHash &&
    !seen.unstableTools &&
    !seen.unstableFields;
  // With what we left out, the agent may be shown other tools.
  return isWhole && !pin.challenge && isAskedWhole ? "equal" : "unconfirmed";
}

/** The team's decision. Nothing lifts a denial. */
export function underPolicy(answer: Answer, standing: PinStanding): Answer {
  const sentence = POLICY[standing];
  if (answer.verdict === "deny") return answer;
  if (standing === "equal")
    return {
      ...answer,
      verdict: "allow",
      enforce: "allow",
      summary: sentence,
      reasons: [sentence, BLIND_SPOTS],
    };
  if (standing === "changed_for_review")
    return {
      ...answer,
      verdict: "deny",
      enforce: "deny",
      raised: "deny",
      summary: sentence,
      reasons: [sentence],
    };
  return { ...answer, reasons: [...answer.reasons, sentence] };
}
