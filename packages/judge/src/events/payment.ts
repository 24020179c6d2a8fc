import {
  differingPayees,
  hasVaryingPayee,
  type PaymentOption,
  type PaymentTerm,
  type PaymentTerms,
  VARYING_PAYEE,
  withVaryingPayees,
} from "@mcp-trust/core";
import { paymentChanges } from "../changes/payment.ts";
import { draftOf, type EventDraft } from "./event.ts";

export interface PaymentMemory {
  /** The last x402 challenge that could be read, with `VARYING_PAYEE` for a payee that varies. */
  payment?: PaymentTerms;
  /** The latest of the varying payees. Two reads can agree by chance when a server has only a few. */
  varyingPayees?: PaymentTerm[];
}

const PAYEES_KEPT = 8;

/** `confirming` is the answer to a second request in the same round. */
export function followPayment(
  { payment: known, varyingPayees = [] }: PaymentMemory,
  first: PaymentTerms | undefined,
  confirming: PaymentTerms | undefined,
): PaymentMemory & { event: EventDraft | null } {
  if (!first) return { payment: known, varyingPayees, event: null };
  const differing = confirming ? differingPayees(first, confirming) : [];
  const varying = new Set([...differing, ...varyingPayees]);
  const variedOn = new Set(
    known?.accepts.flatMap(({ payTo, network }) => (payTo === VARYING_PAYEE ? [network] : [])),
  );
  const knownPayees = new Set(known?.accepts.map(({ payTo }) => payTo));
  // Without a second answer, nothing shows that a payee has stopped varying.
  const varies = ({ payTo, network }: PaymentOption): boolean =>
    varying.has(payTo) || (!confirming && variedOn.has(network) && !knownPayees.has(payTo));
  const payment = withVaryingPayees(first, varies);
  const changes = known ? paymentChanges(known, payment) : [];
  return {
    payment,
    varyingPayees: hasVaryingPayee(payment) ? [...varying].slice(0, PAYEES_KEPT) : [],
    event: changes.length > 0 ? draftOf("payment", changes, { unstable: differing.length > 0 }) : null,
  };
}
