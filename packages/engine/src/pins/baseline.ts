import { hasVaryingPayee, plural } from "@mcp-trust/core";
import { raisedKinds } from "@mcp-trust/judge";
import { examine } from "../check/examine.ts";
import { type Measurement, mapByHost } from "../check/measure.ts";
import { type Skipped, type Target, urlOf } from "../targets/target.ts";
import { confirmChallenge, type PinOptions, readChallenge, withChallenge } from "./challenge.ts";
import { type LockFile, writeLock } from "./lock-file.ts";
import { mcpreflightBaselineFields } from "./mcpreflight-baseline.ts";
import {
  type Challenge,
  compareWithPin,
  comparisonOf,
  type LockEntry,
  type Pin,
  type PinComparison,
  pinOf,
} from "./pin.ts";
import { seenHashOf } from "./seen-hash.ts";

export interface PinResult {
  name?: string;
  url: string;
  status: "pinned" | "nothing_to_pin" | "not_measured" | "skipped";
  message: string;
  pin?: LockEntry;
  /** What a plain request got, if one was sent. */
  challenge?: Challenge;
  /** How the new pin differs from the one that it replaces, if it does. */
  overwrites?: PinComparison;
}

function describe({ tools, state, payment, challenge, signedIn }: Pin): string {
  const terms = payment ?? challenge;
  return [
    tools && plural(tools.length, "tool"),
    !tools && state !== "not_mcp" && state,
    terms && "its payment challenge",
    hasVaryingPayee(terms) && "but not its payee, which differs from one request to the next",
    !tools && "tools unseen",
    signedIn && "signed in",
  ]
    .filter(Boolean)
    .join(", ");
}

function overwritten(
  earlier: LockEntry,
  measurement: Measurement,
  challenge?: Challenge,
): PinComparison | undefined {
  const mcp = earlier.state === "not_mcp" ? comparisonOf([], true) : compareWithPin(earlier, measurement);
  const whole = earlier.challenge && challenge ? withChallenge(mcp, earlier.challenge, challenge) : mcp;
  return whole.severity || whole.notMeasured ? whole : undefined;
}

async function pinTarget(
  target: Target,
  earlier: LockEntry | undefined,
  options: PinOptions,
): Promise<PinResult> {
  const { id, shown: url, subject } = target;
  const measurement = await examine(subject, options);
  const { state, flags } = measurement.verdict;
  const mcp = pinOf(measurement, earlier);
  const kept = earlier ? "its pin stays as it was" : "not pinned";
  const missed = (why: string): PinResult => ({
    url,
    status: "not_measured",
    message: `not measured, ${kept}. ${why}`,
  });
  if ("notMeasured" in mcp && (options.requireTools || (earlier && earlier.state !== "not_mcp")))
    return missed(mcp.notMeasured);

  // An x402 endpoint need not speak MCP, so one that does not is asked plainly.
  const method = options.method ?? (state === "not_mcp" ? "GET" : null);
  const challenge =
    method && subject.kind === "url" ? await readChallenge(subject, method, options) : undefined;
  const charges = challenge && "accepts" in challenge && challenge.accepts.length > 0 ? challenge : undefined;
  if (challenge && "notMeasured" in challenge && (earlier?.challenge || "notMeasured" in mcp))
    return missed(challenge.notMeasured);
  const answered = challenge && "accepts" in challenge ? challenge : undefined;
  if ("notMeasured" in mcp && !charges) {
    if (!answered || state !== "not_mcp") return missed(mcp.notMeasured);
    const message = `neither an MCP server nor an x402 challenge, ${kept}. ${mcp.notMeasured}`;
    return { url, status: "nothing_to_pin", message, challenge: answered };
  }

  const pin: LockEntry = {
    name: target.name ?? earlier?.name,
    url,
    id,
    ...("notMeasured" in mcp ? { state: "not_mcp" } : mcp),
    challenge:
      charges && subject.kind === "url"
        ? await confirmChallenge(subject, charges, earlier?.challenge, options)
        : undefined,
  };
  // A reason holds only for what was approved with it.
  if (earlier?.accepted?.hash === seenHashOf(pin)) pin.accepted = earlier.accepted;
  const overwrites = earlier && overwritten(earlier, measurement, pin.challenge ?? answered);
  const raised = raisedKinds(flags);
  const warning = raised.length > 0 ? `; its text raises ${raised.join(", ")}` : "";
  return {
    url,
    status: "pinned",
    message: `pinned ${describe(pin)}${warning}`,
    pin,
    challenge: answered,
    overwrites,
  };
}

/** Measures each target and makes its pin. It writes nothing. */
export function pinTargets(
  targets: (Target | Skipped)[],
  lock: LockFile,
  options: PinOptions,
): Promise<PinResult[]> {
  return mapByHost(targets, urlOf, async (target): Promise<PinResult> => {
    if ("skipped" in target)
      return { url: target.name ?? "", status: "skipped", message: `skipped: ${target.skipped}` };
    const earlier = lock.servers.find(({ id }) => id === target.id);
    const method = options.method ?? earlier?.challenge?.method ?? (lock.isMcpreflight ? "GET" : undefined);
    return {
      name: target.name ?? earlier?.name,
      ...(await pinTarget(target, earlier, { ...options, method })),
    };
  });
}

/** Adds the new pins to the lock file. False when there was nothing to write. */
export function savePins(
  { path, servers: earlier, isMcpreflight }: LockFile,
  results: Pick<PinResult, "url" | "pin" | "challenge">[],
): boolean {
  const fresh = results.flatMap(({ pin }) => pin ?? []);
  // mcpreflight writes its file even for an answer that is no challenge.
  const asked = isMcpreflight ? results.find(({ challenge }) => challenge) : undefined;
  if (fresh.length === 0 && (!asked || earlier.length > 0)) return false;
  const servers = new Map([...earlier, ...fresh].map((server) => [server.id, server]));
  writeLock(
    path,
    [...servers.values()],
    asked?.challenge && mcpreflightBaselineFields(asked.url, asked.challenge),
  );
  return true;
}
