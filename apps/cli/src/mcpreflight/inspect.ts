import { asArray, asObject, type JsonObject, paymentTermsOf } from "@mcp-trust/core";
import { inspect as ask, type ChallengeMethod } from "@mcp-trust/engine";
import { type Remark, remarksOf, X402_RULES } from "@mcp-trust/judge";
import type { Settings } from "../command-line/settings.ts";
import type { OutputOptions } from "../formats/output.ts";
import type { Line } from "../formats/report-lines.ts";
import { probeOptions } from "../wiring/probe-options.ts";
import { emitReport, mcpreflightReport, SEVERITIES, soleUrl, worstOf } from "./report.ts";

const LIMITATIONS = [
  "Nothing was signed or paid.",
  "Amounts are in the asset's smallest unit.",
  "Payment that a single MCP tool asks for cannot be seen without calling it.",
];

function metadataOf({ resource, accepts, extensions }: JsonObject): string[] {
  const about = { ...asObject(asArray(accepts)[0]), ...asObject(resource) };
  return [
    ...["serviceName", "description", "mimeType", "tags", "iconUrl"].filter((key) => about[key]),
    ...Object.keys(asObject(extensions)).map((id) => `extensions.${id}`),
  ];
}

export async function inspect(
  settings: Settings,
  inputs: string[],
  options: OutputOptions & { method?: ChallengeMethod },
): Promise<void> {
  const target = soleUrl(inputs);
  const { method = "GET" } = options;
  const answer = await ask(target, method, probeOptions(settings));
  const remarks: Remark[] =
    "failure" in answer
      ? [{ id: "request_failed", level: "unknown", message: answer.failure }]
      : remarksOf(X402_RULES, answer);
  const findings = remarks.map(({ id, level, message }) => ({
    status: SEVERITIES[level],
    code: id.toUpperCase(),
    message,
  }));
  const status = worstOf(findings.map(({ status }) => status)) ?? "PASS";
  const {
    paymentRequired = null,
    wwwAuthenticate = null,
    payment = null,
    ...http
  } = "failure" in answer ? {} : answer;
  const document = payment?.document ?? {};
  const { version, accepts } = paymentTermsOf(document);
  const resource = document.resource ?? asObject(asArray(document.accepts)[0]).resource ?? null;
  const report = {
    ...mcpreflightReport("inspect", target.shown, status, LIMITATIONS),
    method,
    http: "failure" in answer ? null : http,
    headers: { paymentRequired, wwwAuthenticate },
    x402: { version, resource, accepts },
    metadata: metadataOf(document),
    findings,
  };
  const lines = [
    ...findings.map(({ status, code, message }): Line => [`${status} ${code}`, message]),
    ...accepts.map(
      ({ scheme, network, asset, amount, payTo }): Line => [
        "Accepts",
        `${amount} of ${asset} on ${network} to ${payTo} (${scheme}, x402 version ${version})`,
      ],
    ),
  ];
  emitReport(options, report, lines);
}
