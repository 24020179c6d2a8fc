import { asArray, asObject, type JsonObject, paymentTermsOf } from "@mcp-trust/core";
import { inspect as ask, type ChallengeAnswer, type ChallengeMethod } from "@mcp-trust/engine";
import { challengeProblems } from "@mcp-trust/judge";
import type { Settings } from "../command-line/settings.ts";
import { emit, type OutputOptions } from "../formats/output.ts";
import { probeOptions } from "../wiring/probe-options.ts";
import { mcpreflightRenderers, mcpreflightReport, soleUrl } from "./report.ts";

const EXIT_CODES = { PASS: 0, FAIL: 1, UNKNOWN: 2 };
const LIMITATIONS = [
  "Nothing was signed or paid.",
  "Amounts are in the asset's smallest unit.",
  "Payment that a single MCP tool asks for cannot be seen without calling it.",
];

function findingsOf(
  answer: ChallengeAnswer | { failure: string },
): { status: string; code: string; message: string }[] {
  if ("failure" in answer) return [{ status: "UNKNOWN", code: "REQUEST_FAILED", message: answer.failure }];
  const { status, payment, paymentRequired } = answer;
  if (status !== 402) {
    const isOutage = status === 429 || status >= 500;
    return [
      {
        status: isOutage ? "UNKNOWN" : "FAIL",
        code: "NO_402",
        message: `It answers HTTP ${status}, not 402.`,
      },
    ];
  }
  if (payment) return challengeProblems(payment.document, paymentRequired);
  const message = "Neither the PAYMENT-REQUIRED header nor the body holds an x402 challenge.";
  return [{ status: "FAIL", code: "NO_PAYMENT_DOCUMENT", message }];
}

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
  const findings = findingsOf(answer);
  const status =
    (["UNKNOWN", "FAIL"] as const).find((one) => findings.some((found) => found.status === one)) ?? "PASS";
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
    ...findings.map(({ status, code, message }): [string, string] => [`${status} ${code}`, message]),
    ...accepts.map(({ scheme, network, asset, amount, payTo }): [string, string] => [
      "Accepts",
      `${amount} of ${asset} on ${network} to ${payTo} (${scheme}, x402 version ${version})`,
    ]),
  ];
  emit(options, mcpreflightRenderers(report, lines));
  process.exitCode = EXIT_CODES[status];
}
