import { CAPABILITIES, CAPABILITY_PHRASES, type Capability } from "@mcp-trust/judge";
import { type Content, html, type Markup } from "./markup.ts";
import { tag } from "./parts.ts";

const labelOf = (capability: Capability): string => `Can ${CAPABILITY_PHRASES[capability]}`;

export const CAPABILITY_OPTIONS = CAPABILITIES.map((one): [string, string] => [one, labelOf(one)]);

/** A capability is no fault, so it has no warning colour. */
export function capabilityTag(capability: Capability): Markup {
  return tag({ label: labelOf(capability), tone: "gated" });
}

export function capabilityTags(capabilities: Capability[] | null): Content {
  return capabilities?.length ? capabilities.map((one) => html`${capabilityTag(one)} `) : null;
}
