import type { CheckDiscovery } from "@mcp-trust/card";
import {
  asArray,
  type Check,
  type CheckOptions,
  SECOND,
  tryParseJson,
  typedUrl,
  UserError,
  userAgent,
} from "@mcp-trust/core";
import { type EgressOptions, parseNetwork, proxyFrom } from "@mcp-trust/egress";
import { urlIn } from "@mcp-trust/sources/pasted";
import { checkCards } from "./card/check.ts";
import { reportOn } from "./check/check.ts";
import { examine, type Subject } from "./check/examine.ts";
import { readPolicy } from "./check/policy.ts";
import { Credentials } from "./credentials/credentials.ts";
import { loginFilePath } from "./credentials/login-file.ts";

function subjectOf(target: Parameters<Check>[0]): Subject {
  if (typeof target === "string") {
    const typed = typedUrl(urlIn(target));
    if (!typed) throw new UserError("the target is not an http or https URL");
    return { kind: "url", ...typed };
  }
  const tools = Array.isArray(target?.tools) ? tryParseJson(JSON.stringify(target.tools)) : undefined;
  if (!tools) throw new UserError("the target is neither a URL nor { tools } with an array of plain JSON");
  return { kind: "list", tools: asArray(tools), complete: true, protocolVersion: null };
}

function egressFor({ onlyNet: cidrs = [] }: { onlyNet?: string[] }): EgressOptions {
  const onlyNet = cidrs.map((cidr) => {
    const network = parseNetwork(cidr);
    if (!network) throw new UserError(`onlyNet must hold CIDRs, not "${cidr}"`);
    return network;
  });
  return { onlyNet, userAgent: userAgent(), proxy: proxyFrom(process.env) };
}

function credentialsFor(subject: Subject, { headers = {}, useLogin }: CheckOptions): Credentials | undefined {
  if (subject.kind !== "url") return undefined;
  const written = Object.entries(headers);
  if (Symbol.iterator in headers || written.some(([, value]) => typeof value !== "string"))
    throw new UserError("headers must be a plain object whose values are strings");
  const { env } = process;
  const loginFile = useLogin ? loginFilePath(env) : undefined;
  return new Credentials({ headers: written, inputs: [subject.url], loginFile, env }, [{ subject }]);
}

export const check: Check = async (target, options = {}) => {
  const { timeoutMs = 12 * SECOND, waitMs, signal, requireTools } = options;
  const policy = readPolicy(options);
  const egress = egressFor(options);
  const subject = subjectOf(target);
  const { ignored } = policy;
  const credentials = credentialsFor(subject, options);
  const measurement = await examine(subject, {
    egress,
    timeoutMs,
    waitMs,
    signal,
    ignored,
    requireTools,
    credentials,
    serverCard: {},
  });
  return reportOn(subject, measurement, { policy });
};

export const checkDiscovery: CheckDiscovery = async (given, options = {}) => {
  const target = typeof given === "string" ? { mcpUrl: given } : given;
  return checkCards(target, { ...options, egress: egressFor(options), registryName: target?.registryName });
};

export { SPEC_REFS, validateCard } from "@mcp-trust/card";
