import { hasVaryingPayee, type Json, type PaymentTerms, paymentOf } from "@mcp-trust/core";
import {
  hashTools,
  hashValue,
  type Metadata,
  shortHash,
  TOOLS_RECIPE,
  withoutIdsAndTimes,
} from "@mcp-trust/drift";
import {
  type Change,
  countsAs,
  followMilestones,
  followTexts,
  metadataHash,
  type Severity,
  type State,
  worstFirst,
} from "@mcp-trust/judge";
import type { ChallengeMethod } from "@mcp-trust/probe";
import { type Measurement, whyUnseen } from "../check/measure.ts";

/** How one plain request was answered. It serves x402 endpoints that are no MCP servers too. */
export interface Challenge extends PaymentTerms {
  method: ChallengeMethod;
  httpStatus: number;
}

/** What a server offered when it was pinned. A gated one has no `tools`, and `not_mcp` only a `challenge`. */
export interface Pin {
  state: State;
  /** It was read with a credential. */
  signedIn?: boolean;
  authorizationServers?: string[];
  /** The x402 challenge that the handshake got. */
  payment?: PaymentTerms;
  challenge?: Challenge;
  instructions?: string;
  toolsHash?: string;
  /** Tools that differed between two lists read moments apart. */
  unstableTools?: string[];
  tools?: Json[];
  metadataHash?: string;
  /** Pointers to the fields of metadata that differed between those two lists. */
  unstableFields?: string[];
  /** Absent from the first release's lock files. */
  metadata?: Metadata;
}

/** `id` is the hash of the URL that is asked; `url` has any token in its path masked. */
export interface LockEntry extends Pin {
  /** Its key in the config that it was pinned from. */
  name?: string;
  id: string;
  url: string;
  /** Set by `accept`: the `seenHash` that was approved, and why. */
  accepted?: { hash: string; reason: string };
}

export interface PinComparison {
  /** Why nothing can be said; null when it was measured. */
  notMeasured: string | null;
  /** Null when nothing changed. */
  severity: Severity | null;
  toolsSeen: boolean;
  /** The present payees, when one of them is pinned as varying and so was not compared. */
  payees?: string[];
  changes: (Change | Pick<Change, "sentence" | "severity">)[];
}

function whyNotMeasured(measurement: Measurement, pin?: Pin): string | null {
  const { verdict } = measurement;
  if (countsAs(verdict.state) !== "success") return verdict.reason;
  return verdict.state === "live" && !verdict.tools
    ? "The tool list was cut short."
    : whyUnseen(measurement, pin);
}

/** The pin, or why there can be none. One made with a credential is not replaced by one made without. */
export function pinOf(measurement: Measurement, earlier?: Pin): Pin | { notMeasured: string } {
  const { verdict, observation, list, confirmingList } = measurement;
  const notMeasured = whyNotMeasured(measurement, earlier);
  if (notMeasured !== null) return { notMeasured };
  const latest = observation.confirmingList?.complete ? confirmingList : list;
  if (verdict.state !== "live" || !latest) {
    return {
      state: verdict.state,
      signedIn: observation.signedIn,
      authorizationServers: observation.oauth?.authorizationServers ?? undefined,
      payment: verdict.milestones.payment,
    };
  }
  const unstable = verdict.tools?.unstable.map(({ name }) => name).sort() ?? [];
  const fields = verdict.metadata?.unstable.map(({ pointer }) => pointer).sort() ?? [];
  const metadata = observation.confirmingList?.complete
    ? measurement.confirmingMetadata
    : measurement.metadata;
  return {
    state: verdict.state,
    signedIn: observation.signedIn,
    instructions: observation.handshake?.instructions ?? undefined,
    toolsHash: shortHash(latest.digest),
    unstableTools: unstable.length > 0 ? unstable : undefined,
    tools: latest.tools
      .toSorted((a, b) => (a.name < b.name ? -1 : a.name > b.name ? 1 : 0))
      .map(({ text }) => JSON.parse(text)),
    metadataHash: verdict.metadata?.hash,
    unstableFields: fields.length > 0 ? fields : undefined,
    metadata: metadata ? withoutIdsAndTimes<Metadata>(JSON.parse(metadata.text)) : undefined,
  };
}

function textChanges(pin: Pin, measurement: Measurement): Change[] {
  if (!pin.tools || !measurement.list) return [];
  // What was pinned is hashed afresh, so a change of our own recipe shows as no change.
  const { metadata, instructions = null } = pin;
  const list = hashTools(pin.tools);
  const known = {
    tools: {
      recipe: TOOLS_RECIPE,
      digest: list.digest,
      count: pin.tools.length,
      earlier: [],
      unstable: pin.unstableTools?.map((name) => ({ name, variants: [], calmRounds: 0 })) ?? [],
    },
    metadata: metadata && {
      digest: hashValue(metadata).digest,
      hash: metadataHash(metadata),
      unstable: pin.unstableFields?.map((pointer) => ({ pointer, calmRounds: 0 })) ?? [],
    },
    instructions: { digest: instructions === null ? null : hashValue(instructions).digest },
  };
  const drift = followTexts(known, { list, metadata, instructions }, measurement.observation, measurement);
  return [drift.listEvent, drift.instructionsEvent].flatMap((event) => event?.changes ?? []);
}

export function comparisonOf(found: PinComparison["changes"], toolsSeen: boolean): PinComparison {
  const changes = worstFirst(found);
  return { notMeasured: null, severity: changes[0]?.severity ?? null, toolsSeen, changes };
}

export function unmeasured(notMeasured: string): PinComparison {
  return { notMeasured, severity: null, toolsSeen: false, changes: [] };
}

export function uncomparedPayees(pinned?: PaymentTerms, current?: PaymentTerms): string[] | undefined {
  return hasVaryingPayee(pinned) ? current?.accepts.map(({ payTo }) => String(payTo)) : undefined;
}

/** Compares all but the pin's `challenge`, which takes a request of its own. */
export function compareWithPin(pin: Pin, measurement: Measurement): PinComparison {
  const { state } = measurement.verdict;
  const { oauth, confirmingPayment } = measurement.observation;
  const payment = paymentOf(measurement.observation);
  const lostIssuer = state === "auth_required" && pin.authorizationServers && !oauth?.authorizationServers;
  const lostTerms = state === "payment_required" && pin.payment && !payment;
  const notMeasured = whyNotMeasured(measurement, pin);
  if (notMeasured !== null) return unmeasured(notMeasured);
  if (measurement.observation.signedIn && pin.state === "auth_required")
    return unmeasured("It was pinned without a credential, so its tools are not pinned: run baseline again.");
  if (lostIssuer) return unmeasured("Its OAuth metadata could not be read.");
  if (lostTerms) return unmeasured("Its payment challenge could not be read.");

  const { authorizationServers = null } = pin;
  const pinned = { access: pin.state, authorizationServers, payment: pin.payment, grade: null };
  const { events } = followMilestones(pinned, {
    state,
    oauth,
    payment,
    confirmingPayment,
    grade: null,
    previousGrade: null,
  });
  const milestones = events.flatMap(({ sentence, severity, changes }): PinComparison["changes"] =>
    changes.length > 0 ? changes : [{ sentence, severity }],
  );
  const isLive = state === "live";
  const changes = [...milestones, ...(isLive ? textChanges(pin, measurement) : [])];
  return { ...comparisonOf(changes, isLive), payees: uncomparedPayees(pin.payment, payment) };
}
