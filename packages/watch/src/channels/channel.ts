import type { Notice } from "../notice.ts";

export interface Channel {
  /** Its key in the state file, so it holds no secret. */
  name: string;
  /** Resolves once the receiver has taken the notice. */
  send(notice: Notice, signal: AbortSignal): Promise<void>;
}

/** The receiver answered, and may still take other notices. */
export class Refused extends Error {}
