import { paymentTermsOf, type TypedUrl } from "@mcp-trust/core";
import { followPayment, paymentChanges } from "@mcp-trust/judge";
import { askForChallenge, type ChallengeAnswer, type ChallengeMethod } from "@mcp-trust/probe";
import { type MeasureOptions, trustingOrigin, withoutSecrets } from "../check/measure.ts";
import { type Challenge, comparisonOf, type PinComparison } from "./pin.ts";

export type { ChallengeAnswer, ChallengeMethod };

export interface PinOptions extends MeasureOptions {
  /** Set to ask for an x402 challenge with this plain request too. */
  method?: ChallengeMethod;
}

export async function inspect(
  target: TypedUrl,
  method: ChallengeMethod,
  options: MeasureOptions,
): Promise<ChallengeAnswer | { failure: string }> {
  const said = await askForChallenge(target.url, method, trustingOrigin(target, options));
  const answer = withoutSecrets(said, target, options);
  // Its base64 would hide a token from the mask.
  const hidesToken = "status" in answer && answer.paymentRequired !== null && target.url !== target.shown;
  return hidesToken ? { ...answer, paymentRequired: "REDACTED" } : answer;
}

export async function readChallenge(
  target: TypedUrl,
  method: ChallengeMethod,
  options: MeasureOptions,
): Promise<Challenge | { notMeasured: string }> {
  const answer = await inspect(target, method, options);
  if ("failure" in answer) return { notMeasured: `${method} failed: ${answer.failure}.` };
  const { status, payment } = answer;
  if (status === 429 || (status >= 500 && status !== 501))
    return { notMeasured: `${method} got HTTP ${status}.` };
  return { method, httpStatus: status, ...paymentTermsOf(payment?.document ?? {}) };
}

/** Asks once more for terms that are not the pinned ones, and marks each payee that then differs. */
export async function confirmChallenge(
  target: TypedUrl,
  challenge: Challenge,
  pinned: Challenge | undefined,
  options: MeasureOptions,
): Promise<Challenge> {
  if (challenge.accepts.length === 0 || (pinned && paymentChanges(pinned, challenge).length === 0))
    return challenge;
  const again = await readChallenge(target, challenge.method, options);
  const confirming = "accepts" in again && again.accepts.length > 0 ? again : undefined;
  return { ...challenge, ...followPayment({ payment: pinned }, challenge, confirming).payment };
}

function challengeChanges(before: Challenge, after: Challenge): PinComparison["changes"] {
  if (before.httpStatus === after.httpStatus) return paymentChanges(before, after);
  const sentence = `${after.method} now gets HTTP ${after.httpStatus} instead of ${before.httpStatus}`;
  return [{ sentence, severity: "breaking" }];
}

/** Adds what changed in the challenge that a plain request gets. */
export function withChallenge(mcp: PinComparison, before: Challenge, after: Challenge): PinComparison {
  // The handshake may have met the same challenge.
  const told = new Set(mcp.changes.map(({ sentence }) => sentence));
  const more = challengeChanges(before, after).filter(({ sentence }) => !told.has(sentence));
  return comparisonOf([...mcp.changes, ...more], mcp.toolsSeen);
}
