export { holdsNoPublicAddress, type Network, parseNetwork } from "./addresses.ts";
export { ByteBudget, DOCUMENT_CAP } from "./body.ts";
export type { EgressOptions } from "./connection.ts";
export { resolveBySystem, resolveInDns } from "./dns.ts";
export { EgressError, OLD_TLS, timedOut } from "./failure.ts";
export type { EgressResponse } from "./response.ts";
export type { OutgoingRequest } from "./sender.ts";
export { parseRetryAfter, Visit } from "./visit.ts";
