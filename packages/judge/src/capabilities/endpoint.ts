import type { Json } from "@mcp-trust/core";
import { allCapabilities, type Capability } from "./capability.ts";
import { type ToolCapabilities, toolCapabilities } from "./tool.ts";

/** Both are absent until a round has read some of the tools. */
export interface EndpointCapabilities {
  /** All that any of its tools has. */
  capabilities?: Capability[];
  toolCapabilities?: ToolCapabilities[];
}

/** A record is read and written in every round, so it names no more tools than this. */
const TOOLS_KEPT = 1000;

/** `list` is null when there is nothing new to read. Only a whole list can take a capability away. */
export function followCapabilities(
  known: EndpointCapabilities | null,
  list: { tools: readonly Json[]; complete: boolean } | null,
): EndpointCapabilities {
  if (!list) return { capabilities: known?.capabilities, toolCapabilities: known?.toolCapabilities };
  const kept: EndpointCapabilities = list.complete ? {} : (known ?? {});
  const fresh = toolCapabilities(list.tools);
  const names = new Set(fresh.map(({ tool }) => tool));
  const tools = [...fresh, ...(kept.toolCapabilities ?? []).filter(({ tool }) => !names.has(tool))];
  return { capabilities: allCapabilities([kept, ...fresh]), toolCapabilities: tools.slice(0, TOOLS_KEPT) };
}
