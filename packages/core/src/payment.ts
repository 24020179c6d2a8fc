import { asArray, asObject, type Json, type JsonObject } from "./json.ts";
import { clip } from "./text.ts";

export type PaymentTerm = string | number | null;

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

/** Stands for a payee that is made anew for each request. */
export const VARYING_PAYEE = "(varies)";

export function hasVaryingPayee(terms: PaymentTerms | undefined): boolean {
  return terms?.accepts.some(({ payTo }) => payTo === VARYING_PAYEE) ?? false;
}

/** The terms with `VARYING_PAYEE` in place of each payee that `varies`. */
export function withVaryingPayees(
  terms: PaymentTerms,
  varies: (option: PaymentOption) => boolean,
): PaymentTerms {
  const accepts = terms.accepts.map((option) =>
    varies(option) ? { ...option, payTo: VARYING_PAYEE } : option,
  );
  return paymentTermsOf({ version: terms.version, accepts });
}

/** The payees that only one of two challenges names, when each has one that the other lacks. */
export function differingPayees(first: PaymentTerms, second: PaymentTerms): PaymentTerm[] {
  const only = (one: PaymentTerms, other: PaymentTerms): PaymentTerm[] => {
    const others = new Set(other.accepts.map(({ payTo }) => payTo));
    return one.accepts.map(({ payTo }) => payTo).filter((payee) => !others.has(payee));
  };
  const [inFirst, inSecond] = [only(first, second), only(second, first)];
  return inFirst.length > 0 && inSecond.length > 0 ? [...new Set([...inFirst, ...inSecond])] : [];
}
