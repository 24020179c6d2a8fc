import { basename } from "node:path";
import { plural, visible } from "@mcp-trust/core";
import {
  type Challenge,
  type ChallengeMethod,
  examine,
  type Locked,
  type MeasureOptions,
  type Pin,
  pinOf,
  politely,
  readChallenge,
} from "@mcp-trust/engine";
import { raisedKinds } from "@mcp-trust/judge";
import type { Settings } from "../../command-line/settings.ts";
import { codeSpan, emit, type OutputOptions, toJson } from "../../formats/output.ts";
import { lockPath, readLock, writeLock } from "../../lock-file.ts";
import { PEER_BASELINE, peerBaselineFields } from "../../mcpreflight/baseline.ts";
import { mcpreflightReport } from "../../mcpreflight/report.ts";
import { readTargets } from "../../targets/read-targets.ts";
import { type Target, urlOf } from "../../targets/target.ts";
import { probeOptions } from "../../wiring/probe-options.ts";

export interface PinFlags extends OutputOptions {
  baseline?: string;
  method?: ChallengeMethod;
}

interface Outcome {
  url: string;
  status: "pinned" | "nothing_to_pin" | "not_measured" | "skipped";
  message: string;
  pin?: Locked;
  /** What a plain request got, if one was sent. */
  challenge?: Challenge;
}

function describe({ tools, state, payment, challenge }: Pin): string {
  const terms = payment ?? challenge;
  return [
    tools && plural(tools.length, "tool"),
    !tools && state !== "not_mcp" && state,
    terms && "its payment challenge",
    !tools && "tools unseen",
  ]
    .filter(Boolean)
    .join(", ");
}

async function pinOne(
  target: Target,
  earlier: Locked | undefined,
  asked: ChallengeMethod | undefined,
  options: MeasureOptions,
): Promise<Outcome> {
  const { id, shown: url, subject } = target;
  const measurement = await examine(subject, options);
  const { state, flags } = measurement.verdict;
  const mcp = pinOf(measurement);
  const kept = earlier ? "its pin stays as it was" : "not pinned";
  const missed = (why: string): Outcome => ({
    url,
    status: "not_measured",
    message: `not measured, ${kept}. ${why}`,
  });
  if ("notMeasured" in mcp && earlier && earlier.state !== "not_mcp") return missed(mcp.notMeasured);

  // An x402 endpoint need not speak MCP, so one that does not is asked plainly.
  const method = asked ?? earlier?.challenge?.method ?? (state === "not_mcp" ? "GET" : null);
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

  const pin: Locked = { url, id, ...("notMeasured" in mcp ? { state: "not_mcp" } : mcp), challenge: charges };
  const raised = raisedKinds(flags);
  const warning = raised.length > 0 ? `; its text raises ${raised.join(", ")}` : "";
  return { url, status: "pinned", message: `pinned ${describe(pin)}${warning}`, pin, challenge: answered };
}

/** True when the file was written. mcpreflight writes its own even for an answer that is no challenge. */
function save(path: string, earlier: Locked[], outcomes: Outcome[], isPeers: boolean): boolean {
  const fresh = outcomes.flatMap(({ pin }) => pin ?? []);
  const peers = isPeers ? outcomes.find(({ challenge }) => challenge) : undefined;
  if (fresh.length === 0 && (!peers || earlier.length > 0)) return false;
  const servers = new Map([...earlier, ...fresh].map((server) => [server.id, server]));
  writeLock(path, [...servers.values()], peers?.challenge && peerBaselineFields(peers.url, peers.challenge));
  return true;
}

export async function baseline(settings: Settings, inputs: string[], flags: PinFlags): Promise<void> {
  const targets = await readTargets(inputs);
  const path = lockPath(flags.baseline);
  const lock = readLock(path);
  const earlier = lock?.servers ?? [];
  const isPeers = lock?.isPeers || basename(path) === PEER_BASELINE;
  const outcomes = await politely(targets, urlOf, async (target): Promise<Outcome> => {
    if ("skipped" in target)
      return { url: target.name ?? "", status: "skipped", message: `skipped: ${target.skipped}` };
    const pinned = earlier.find(({ id }) => id === target.id);
    const method = flags.method ?? pinned?.challenge?.method ?? (isPeers ? "GET" : undefined);
    return pinOne(target, pinned, method, probeOptions(settings));
  });
  const wasWritten = save(path, earlier, outcomes, isPeers);

  const has = (wanted: Outcome["status"]): boolean => outcomes.some(({ status }) => status === wanted);
  const exitCode = has("nothing_to_pin") ? 1 : has("not_measured") || !has("pinned") ? 2 : 0;
  const lines = [
    ...outcomes.map(({ url, message }) => `${url}: ${message}`),
    ...(wasWritten ? [`Wrote ${path}.`] : []),
  ];
  const endpoint = outcomes.length === 1 ? (outcomes[0]?.url ?? null) : null;
  const report = {
    schemaVersion: 1,
    ...mcpreflightReport("baseline", endpoint, ["PASS", "FAIL", "UNKNOWN"][exitCode] ?? "", []),
    file: wasWritten ? path : null,
    servers: outcomes.map(({ url, status, message }) => ({ url, status, message })),
  };
  emit(flags, {
    text: () => lines.map(visible).join("\n"),
    markdown: () => lines.map((line) => `- ${codeSpan(line)}`).join("\n"),
    json: () => toJson(report),
  });
  process.exitCode = exitCode;
}
