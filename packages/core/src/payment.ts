import { asArray, asObject, type Json, type JsonObject } from "./json.ts";
import { clip } from "./text.ts";

type PaymentTerm = string | number | null;

/** One way to pay. The order of the keys is part of a baseline's fingerprint. */
export type PaymentOption = {
  scheme: PaymentTerm;
  network: PaymentTerm;
  asset: PaymentTerm;
  amount: PaymentTerm;
  payTo: PaymentTerm;
  maxTimeoutSeconds: PaymentTerm;
};

/** What an x402 challenge asks for, less what may differ from one request to the next. */
export type PaymentTerms = { version: PaymentTerm; accepts: PaymentOption[] };

export const MAX_PAYMENT_OPTIONS = 1024;

function term(value: Json | undefined): PaymentTerm {
  if (value === undefined || value === null) return null;
  if (typeof value === "number") return value;
  return clip(typeof value === "string" ? value : JSON.stringify(value), 300);
}

/** Reads both versions of x402, and also terms that were saved. */
export function paymentTermsOf(document: JsonObject): PaymentTerms {
  const texts = asArray(document.accepts)
    .slice(0, MAX_PAYMENT_OPTIONS)
    .map(asObject)
    .map((item) =>
      JSON.stringify({
        scheme: term(item.scheme),
        network: term(item.network),
        asset: term(item.asset),
        amount: term(item.amount ?? item.maxAmountRequired),
        payTo: term(item.payTo),
        maxTimeoutSeconds: term(item.maxTimeoutSeconds),
      } satisfies PaymentOption),
    );
  return {
    version: term(document.x402Version ?? document.version),
    accepts: texts.sort().map((text) => JSON.parse(text)),
  };
}
