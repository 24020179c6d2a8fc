import { asString } from "@mcp-trust/core";
import { shortHash } from "@mcp-trust/drift";
import { raisedKinds } from "@mcp-trust/judge";
import { namespaceMatches } from "@mcp-trust/sources";
import { type AgentRow, type Dossier, hasCurrentGrade, lastChange, type ShownRow } from "@mcp-trust/store";
import type { Site } from "../site.ts";
import { type Agent, type IndexRow, indexRowShape, type Report, SCHEMA_VERSION } from "./shapes.ts";

const NEVER_ASKED: Record<string, string> = {
  template: "Not probed: the URL is a template with no default.",
  credential: "Not probed: the URL carries a credential, which we do not send.",
  invalid: "Not probed: this is not an http or https URL.",
};

const ROW_FIELDS = indexRowShape.keyof().options;

/** Each field that the shape names is the column of that name, unless it is computed here. */
export function indexRow(row: ShownRow, now: Date): IndexRow {
  const values: { [Field in keyof IndexRow]: IndexRow[Field] | Date } = {
    ...row,
    ...(!hasCurrentGrade(row, now) && { score: null, grade: null }),
    transport: row.transport ?? row.listedTransport,
    changedAt: lastChange(row, now),
  };
  const published: Record<string, unknown> = {};
  for (const field of ROW_FIELDS) {
    const value = values[field];
    published[field] = value instanceof Date ? value.toISOString() : value;
  }
  return published as IndexRow;
}

export function reportOf(
  { row, listings, days, versions, erasedAt, measured, serverCard }: Dossier,
  now: Date,
): Report {
  const summary = indexRow(row, now);
  const grading = summary.grade === null ? null : measured?.verdict.grading;
  const gradedEarlier = grading && measured?.gradedObservation;
  return {
    schemaVersion: SCHEMA_VERSION,
    ...summary,
    reason: measured?.verdict.reason ?? NEVER_ASKED[row.problem ?? ""] ?? "Not tried yet.",
    listed: row.leftAt === null,
    leftRegistryAt: row.leftAt?.toISOString() ?? null,
    historyErasedAt: erasedAt?.toISOString() ?? null,
    listings: listings.map(({ name, status, entry: { server } }) => ({
      name,
      version: asString(server.version),
      title: asString(server.title),
      description: asString(server.description),
      status,
      namespaceMatches: namespaceMatches(name, row.host),
    })),
    rubricVersion: grading?.rubricVersion ?? null,
    deductions: grading?.deductions ?? [],
    shortOfA: grading?.shortOfA ?? [],
    flagMatches: measured?.verdict.flags ?? [],
    findings: measured?.verdict.findings ?? [],
    history: measured?.verdict.rounds ?? [],
    days: days.map(({ day, successes, failures, unknown, latencyMsSum, score }) => {
      const meanLatencyMs = successes > 0 ? Math.round(latencyMsSum / successes) : null;
      return { day, successes, failures, unknown, meanLatencyMs, score };
    }),
    observation: measured?.observation ?? null,
    graded: gradedEarlier ? { observation: gradedEarlier, flagMatches: grading.flags } : null,
    metadataHash: measured?.verdict.metadata?.hash ?? null,
    toolCapabilities: measured?.verdict.toolCapabilities ?? null,
    toolVersions: versions.map(({ hash, digest, toolCount, firstSeenAt, lastSeenAt, isKept }) => ({
      hash,
      digest,
      toolCount,
      firstSeenAt: firstSeenAt.toISOString(),
      lastSeenAt: lastSeenAt.toISOString(),
      kept: isKept,
    })),
    lastTools: measured?.lastTools ?? null,
    serverCardAudit: serverCard && { checkedAt: serverCard.checkedAt.toISOString(), ...serverCard.report },
  };
}

export function agentOf({ host, cardUrl, name, digest, checkedAt, unreadableSince, flags }: AgentRow): Agent {
  const seen = {
    hash: shortHash(digest),
    checkedAt: checkedAt.toISOString(),
    unreadableSince: unreadableSince?.toISOString() ?? null,
  };
  return { host, cardUrl, name, ...seen, flags: raisedKinds(flags), flagMatches: flags };
}

export function listHead({ now }: Site): object {
  return { schemaVersion: SCHEMA_VERSION, generatedAt: now.toISOString() };
}
