export type MismatchKind = "rewritten_history" | "other_key" | "other_log" | "altered_event";

/** Proof that the index broke its word. Any other error only means that we could not tell. */
export class Mismatch extends Error {
  readonly kind: MismatchKind;

  constructor(kind: MismatchKind, message: string) {
    super(message);
    this.kind = kind;
  }
}
