import type { Level } from "@mcp-trust/core";
import { isReadOnlyAction } from "./action.ts";

/** The mildest first. There is no `allow`: only a team's own approval can justify one. */
export const VERDICTS = ["no_known_issues", "unknown", "warn", "require_human_approval", "deny"] as const;
export type PreflightVerdict = (typeof VERDICTS)[number];

export const ENFORCEMENTS = ["proceed_with_care", "require_human_approval", "deny"] as const;

export const TARGET_KINDS = ["url", "package", "git", "local_path", "other"] as const;
export type TargetKind = (typeof TARGET_KINDS)[number];

export interface Grounds {
  kind: TargetKind;
  action: string | null;
  findings: readonly { level: Level }[];
  /** OSV answered for the package that was asked about. */
  wasLookedUp: boolean;
  isMalicious: boolean;
  /** The line that installs the package also fetches or runs something else. */
  doesMore?: boolean;
}

export interface Advice {
  verdict: PreflightVerdict;
  /** The verdict before the connect rule. */
  raised: PreflightVerdict;
  enforce: (typeof ENFORCEMENTS)[number];
  needsApproval: boolean;
}

function strictest(...rows: (PreflightVerdict | false)[]): PreflightVerdict {
  return VERDICTS.findLast((verdict) => rows.includes(verdict)) ?? "unknown";
}

/** The strictest row that applies wins, so nothing lowers a verdict. */
export function advise({ kind, action, findings, wasLookedUp, isMalicious, doesMore }: Grounds): Advice {
  const isPackage = kind === "package" && !doesMore;
  const raised = strictest(
    isPackage && wasLookedUp ? "no_known_issues" : "unknown",
    findings.some(({ level }) => level !== "info") && "warn",
    isMalicious && "deny",
  );
  const needsApproval = !isPackage && !isReadOnlyAction(action);
  const verdict = strictest(raised, needsApproval && "require_human_approval");
  const enforce = verdict === "deny" || verdict === "require_human_approval" ? verdict : "proceed_with_care";
  return { verdict, raised, enforce, needsApproval };
}
