import type { Dossier, StoredEvent } from "@mcp-trust/store";
import type { Report } from "../feeds/shapes.ts";

/** All that is published about one endpoint. */
export interface ReportView extends Dossier {
  report: Report;
  /** The newest first. */
  events: StoredEvent[];
  /** Null unless it has several hosts. */
  operator: string | null;
  /** Whether several endpoints show its tools. */
  sharesTools: boolean;
}
