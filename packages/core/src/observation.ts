import type { JsonObject } from "./json.ts";
import type { Dialect, Observation } from "./observation-schema.ts";
import type { PaymentTerms } from "./payment.ts";

export type * from "./observation-schema.ts";

export const OBSERVATION_VERSION: Observation["schemaVersion"] = 1;

export const TRANSPORTS = ["streamable_http", "sse"] as const;
export type Transport = (typeof TRANSPORTS)[number];

export type AgentCardObservation =
  | { outcome: "found"; cardUrl: string; card: JsonObject }
  | { outcome: "absent" } // 404 or 410 on both paths
  | { outcome: "unknown" };

export function transportOf(dialect: Dialect): Transport {
  return dialect === "sse" ? "sse" : "streamable_http";
}

export function paymentOf({ obstacle }: Pick<Observation, "obstacle">): PaymentTerms | undefined {
  return obstacle?.type === "answer" ? obstacle.payment : undefined;
}
