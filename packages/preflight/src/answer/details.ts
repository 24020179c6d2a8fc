import { asObject, asString, clip, type Json } from "@mcp-trust/core";
import type { Finding, Flag, ListedPackage } from "@mcp-trust/judge";
import type { DomainListings } from "@mcp-trust/store/site";

export interface ToolSummary {
  name: string;
  description: string;
}

/** What a person is shown beside the answer. It quotes the server at length, so no model gets it. */
export interface Details {
  /** Why to stop, if there is a reason to. */
  denial?: string;
  /** The answer's sentences, less those that only an agent needs. */
  age?: string;
  spelling?: string;
  warnings: string[];
  seen: string;
  remarks: string[];
  /** The warning that some versions of a listed package were malicious. */
  malware?: string;
  /** Those that its listings declare. */
  packages?: ListedPackage[];
  /** Why it is in its state. */
  reason?: string;
  findings?: Finding[];
  flags?: Flag[];
  tools?: ToolSummary[];
  /** The spelling that the registry lists, when another was asked about. */
  listedUrl?: string;
  neighbours?: DomainListings;
}

const MOST_TOOLS = 100;

export function toolSummaries(tools: Json[]): ToolSummary[] {
  return tools
    .slice(0, MOST_TOOLS)
    .map(asObject)
    .map(({ name, description }) => ({
      name: clip(asString(name) ?? "", 120),
      description: clip(asString(description) ?? "", 1000),
    }));
}
