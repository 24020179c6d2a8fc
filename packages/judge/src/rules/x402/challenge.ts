import { asArray, asObject, asString, type JsonObject, MAX_PAYMENT_OPTIONS } from "@mcp-trust/core";

export interface ChallengeProblem {
  /** FAIL where the official client would refuse the challenge. */
  status: "FAIL" | "WARN";
  code: string;
  message: string;
}

const CAIP_2 = /^[a-z0-9-]{3,8}:[\w-]{1,32}$/;

const fail = (code: string, message: string): ChallengeProblem => ({ status: "FAIL", code, message });
const note = (code: string, message: string): ChallengeProblem => ({ status: "WARN", code, message });

function optionProblems(option: JsonObject, at: string, isV1: boolean): (ChallengeProblem | false)[] {
  const amountField = isV1 ? "maxAmountRequired" : "amount";
  const [amount, network] = [asString(option[amountField]), asString(option.network)];
  const { maxTimeoutSeconds: timeout, description } = option;
  const missing = (field: string, wanted: string): ChallengeProblem =>
    fail(
      `MISSING_${(field === amountField ? "amount" : field).toUpperCase()}`,
      `${at}.${field} must be ${wanted}.`,
    );
  return [
    ...["scheme", "network", amountField, "asset", "payTo", ...(isV1 ? ["resource"] : [])].map(
      (field) => !asString(option[field]) && missing(field, "a string that is not empty"),
    ),
    isV1 && typeof description !== "string" && missing("description", "a string"),
    !(typeof timeout === "number" && timeout > 0) && missing("maxTimeoutSeconds", "a number over 0"),
    !isV1 &&
      !!network &&
      !CAIP_2.test(network) &&
      fail("INVALID_NETWORK", `${at}.network must be a CAIP-2 id such as eip155:8453.`),
    !!amount &&
      /\D/.test(amount) &&
      note("AMOUNT_NOT_DIGITS", `${at}.${amountField} should be digits, in the asset's smallest unit.`),
  ];
}

/** Checks an x402 challenge of version 1 or 2. No message quotes the server. */
export function challengeProblems(document: JsonObject, header: string | null): ChallengeProblem[] {
  const { x402Version: version } = document;
  const accepts = asArray(document.accepts);
  const isV1 = version === 1;
  return [
    !isV1 && version !== 2 && fail("INVALID_VERSION", "x402Version must be 1 or 2."),
    version === 2 &&
      header === null &&
      fail(
        "V2_IN_BODY",
        "Version 2 belongs in the PAYMENT-REQUIRED header: clients do not read it from the body.",
      ),
    header !== null &&
      !/^[A-Za-z0-9+/]+={0,2}$/.test(header) &&
      fail("INVALID_HEADER", "PAYMENT-REQUIRED must be standard base64, not the URL-safe kind."),
    version === 2 &&
      !asString(asObject(document.resource).url) &&
      fail("MISSING_RESOURCE", "resource.url must be a string that is not empty."),
    accepts.length === 0 && fail("NO_ACCEPTS", "accepts must list at least one way to pay."),
    accepts.length > MAX_PAYMENT_OPTIONS && fail("TOO_MANY_ACCEPTS", "accepts may hold at most 1,024 items."),
    isV1 && typeof document.error !== "string" && note("NO_ERROR_TEXT", "Version 1 asks for an error text."),
    ...accepts
      .slice(0, MAX_PAYMENT_OPTIONS)
      .flatMap((option, at) => optionProblems(asObject(option), `accepts[${at}]`, isV1)),
  ].filter((problem) => problem !== false);
}
