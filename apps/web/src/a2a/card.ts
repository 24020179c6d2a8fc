import type { JsonObject } from "@mcp-trust/core";
import { AGENT_CARD_RULES, remarksOf } from "@mcp-trust/judge";

export { cardVersionOf, interfacesOf } from "@mcp-trust/judge";

export const faultsOf = (card: JsonObject): string[] =>
  remarksOf(AGENT_CARD_RULES, card).map(({ message }) => message);
