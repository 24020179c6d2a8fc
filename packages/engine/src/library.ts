import { asArray, SECOND, tryParseJson, typedUrl, UserError, userAgent } from "@mcp-trust/core";
import { parseNetwork } from "@mcp-trust/egress";
import { reportOn } from "./check.ts";
import { examine, type Subject } from "./examine.ts";
import { readPolicy } from "./policy.ts";
import type { Check } from "./report.ts";

function subjectOf(target: Parameters<Check>[0]): Subject {
  if (typeof target === "string") {
    const typed = typedUrl(target);
    if (!typed) throw new UserError("the target is not an http or https URL");
    return { kind: "url", ...typed };
  }
  const tools = Array.isArray(target?.tools) ? tryParseJson(JSON.stringify(target.tools)) : undefined;
  if (!tools) throw new UserError("the target is neither a URL nor { tools } with an array of plain JSON");
  return { kind: "list", tools: asArray(tools), complete: true, protocolVersion: null };
}

export const check: Check = async (target, options = {}) => {
  const { timeoutMs = 12 * SECOND, waitMs, signal } = options;
  const policy = readPolicy(options);
  const onlyNet = (options.onlyNet ?? []).map((cidr) => {
    const network = parseNetwork(cidr);
    if (!network) throw new UserError(`onlyNet must hold CIDRs, not "${cidr}"`);
    return network;
  });
  const subject = subjectOf(target);
  const egress = { onlyNet, userAgent: userAgent() };
  const measurement = await examine(subject, { egress, timeoutMs, waitMs, signal, ignored: policy.ignored });
  return reportOn(subject, measurement, { policy });
};
