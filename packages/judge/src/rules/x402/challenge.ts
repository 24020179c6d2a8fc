import {
  asArray,
  asObject,
  asString,
  type Found,
  failIf,
  type JsonObject,
  type Level,
  MAX_PAYMENT_OPTIONS,
  notApplicable,
  type Rule,
  unknown,
} from "@mcp-trust/core";

/** The answer to a request that offered no payment. */
interface Answer {
  status: number;
  /** The `PAYMENT-REQUIRED` header. */
  paymentRequired: string | null;
  payment: { document: JsonObject } | null;
}

const CAIP_2 = /^[a-z0-9-]{3,8}:[\w-]{1,32}$/;
const NO_CHALLENGE = notApplicable("There is no challenge.");

const amountField = (version: unknown): string => (version === 1 ? "maxAmountRequired" : "amount");

function challengeRule(
  id: string,
  level: Level,
  find: (challenge: JsonObject, header: string | null) => Found | Found[],
): Rule<Answer> {
  const judge = ({ status, payment, paymentRequired }: Answer) =>
    status === 402 && payment ? failIf(find(payment.document, paymentRequired)) : NO_CHALLENGE;
  return { id, level, judge };
}

type OptionFault = (option: JsonObject, version: unknown) => string | false;

/** Looks at each way to pay. */
function eachOption({ accepts, x402Version }: JsonObject, find: OptionFault): Found[] {
  return asArray(accepts)
    .slice(0, MAX_PAYMENT_OPTIONS)
    .map((option) => find(asObject(option), x402Version))
    .map((found, at) => found && `accepts[${at}].${found}.`);
}

function optionRule(id: string, level: Level, find: OptionFault): Rule<Answer> {
  return challengeRule(id, level, (challenge) => eachOption(challenge, find));
}

function lacks(option: JsonObject, field: string): string | false {
  return !asString(option[field]) && `${field} must be a string that is not empty`;
}

/** For versions 1 and 2. An `error` is what the official client would refuse. No text quotes the server. */
export const X402_RULES: Rule<Answer>[] = [
  {
    id: "no_402",
    level: "error",
    judge({ status }) {
      const text = `It answers HTTP ${status}, not 402.`;
      return status === 429 || status >= 500 ? unknown(text) : failIf(status !== 402 && text);
    },
  },
  {
    id: "no_payment_document",
    level: "error",
    judge: ({ status, payment }) =>
      status === 402
        ? failIf(!payment && "Neither the PAYMENT-REQUIRED header nor the body holds an x402 challenge.")
        : NO_CHALLENGE,
  },
  challengeRule("invalid_version", "error", ({ x402Version: version }) => {
    return version !== 1 && version !== 2 && "x402Version must be 1 or 2.";
  }),
  challengeRule("v2_in_body", "error", ({ x402Version }, header) => {
    const text = "Version 2 belongs in the PAYMENT-REQUIRED header: clients do not read it from the body.";
    return x402Version === 2 && header === null && text;
  }),
  challengeRule("invalid_header", "error", (_, header) => {
    const isSound = header === null || /^[A-Za-z0-9+/]+={0,2}$/.test(header);
    return !isSound && "PAYMENT-REQUIRED must be standard base64, not the URL-safe kind.";
  }),
  challengeRule("no_accepts", "error", ({ accepts }) => {
    return asArray(accepts).length === 0 && "accepts must list at least one way to pay.";
  }),
  challengeRule("too_many_accepts", "error", ({ accepts }) => {
    return asArray(accepts).length > MAX_PAYMENT_OPTIONS && "accepts may hold at most 1,024 items.";
  }),
  challengeRule("no_error_text", "warn", ({ x402Version, error }) => {
    return x402Version === 1 && typeof error !== "string" && "Version 1 asks for an error text.";
  }),
  // Version 2 names the resource once, and version 1 in each way to pay.
  challengeRule("missing_resource", "error", (challenge) => {
    if (challenge.x402Version === 1) return eachOption(challenge, (option) => lacks(option, "resource"));
    const found = challenge.x402Version === 2 && lacks(asObject(challenge.resource), "url");
    return found && `resource.${found}.`;
  }),
  ...["scheme", "network", "asset", "payTo"].map((field) =>
    optionRule(`missing_${field.toLowerCase()}`, "error", (option) => lacks(option, field)),
  ),
  optionRule("missing_amount", "error", (option, version) => lacks(option, amountField(version))),
  optionRule("missing_description", "error", ({ description }, version) => {
    return version === 1 && typeof description !== "string" && "description must be a string";
  }),
  optionRule("missing_maxtimeoutseconds", "error", ({ maxTimeoutSeconds: timeout }) => {
    return !(typeof timeout === "number" && timeout > 0) && "maxTimeoutSeconds must be a number over 0";
  }),
  optionRule("invalid_network", "error", (option, version) => {
    const network = asString(option.network);
    return (
      version !== 1 && !!network && !CAIP_2.test(network) && "network must be a CAIP-2 id such as eip155:8453"
    );
  }),
  optionRule("amount_not_digits", "warn", (option, version) => {
    const field = amountField(version);
    return (
      /\D/.test(asString(option[field]) ?? "") && `${field} should be digits, in the asset's smallest unit`
    );
  }),
];
