import type { Answer, Fault, Obstacle } from "./observation.ts";

/** A server that turns us away on purpose, as opposed to one that fails. */
export type Refusal = "bot_wall" | "rate_limit" | "payment" | "credentials";

const ASKS_FOR_CREDENTIALS =
  /unauthori[sz]ed|unauthenticated|not (?:authenticated|authori[sz]ed)|(?:authentication|authori[sz]ation|auth|login|sign[- ]in) (?:is )?(?:required|failed|needed)|(?:missing|invalid|requires?|no) (?:\w+ ){0,3}(?:api[-_ ]?key|bearer|access[-_ ]token|auth[-_ ]token|credentials?|authori[sz]ation|authentication)|(?:api[-_ ]?key|token|authori[sz]ation header) (?:is )?(?:required|missing)/i;
const RATE_LIMITED = /rate[- ]?limit|too many requests/i;
const HOST_CHECK = /invalid (?:host|origin)|(?:host|origin)(?: header)? (?:is )?not allowed/i;

/** The SDKs' allow-list for `Host`, when it lacks the server's own public name. */
export function rejectsOwnHost(answer: Answer): boolean {
  return answer.status === 421 || (answer.status === 403 && HOST_CHECK.test(answer.error?.message ?? ""));
}

export function refusalOf(seen: Answer | Fault): Refusal | null {
  if (seen.type === "fault" || rejectsOwnHost(seen)) return null;
  const { status, challenge, error } = seen;
  if (seen.wall !== null || status === 451) return "bot_wall";
  if (status === 429) return "rate_limit";
  if (status === 402) return "payment";
  if (status === 401 || status === 403) return "credentials";
  if (challenge !== null && status >= 300 && status < 500) return "credentials";
  // Error codes in this range mean different things on different servers, so the words decide.
  const words = error?.message ?? (status === 400 ? seen.excerpt : "");
  if (RATE_LIMITED.test(words)) return "rate_limit";
  return status < 500 && ASKS_FOR_CREDENTIALS.test(words) ? "credentials" : null;
}

/** Whether the time ran out before the handshake had an answer. */
export function wasSilent(obstacle: Obstacle | null): boolean {
  return obstacle?.type === "fault" && obstacle.kind === "timeout" && obstacle.step !== "tools_list";
}
