// What a tool can do when it is called. These are not the `capabilities` that an MCP server declares
// in its handshake, nor those of an agent card.

/** In the order in which they are published and shown. */
export const CAPABILITIES = ["runs_code", "deletes", "pays", "sends", "takes_credentials"] as const;
export type Capability = (typeof CAPABILITIES)[number];

/** Each follows "can". */
export const CAPABILITY_PHRASES: Record<Capability, string> = {
  runs_code: "run code",
  deletes: "delete data",
  pays: "move money",
  sends: "send messages or data",
  takes_credentials: "take credentials",
};

/** Each once, in order. */
export function inOrder(found: readonly (Capability | null | undefined | false)[]): Capability[] {
  return CAPABILITIES.filter((capability) => found.includes(capability));
}

/** All that any of these tools or changes has. */
export function allCapabilities(holders: readonly { capabilities?: readonly Capability[] }[]): Capability[] {
  return inOrder(holders.flatMap(({ capabilities = [] }) => capabilities));
}
