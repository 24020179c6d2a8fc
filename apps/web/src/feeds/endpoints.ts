import { asString } from "@mcp-trust/core";
import { shortHash } from "@mcp-trust/drift";
import { raisedKinds } from "@mcp-trust/judge";
import { namespaceMatches } from "@mcp-trust/sources";
import { type AgentRow, type Dossier, hasCurrentGrade, lastChange, type ShownRow } from "@mcp-trust/store";
import type { Site } from "../site.ts";
import { type Agent, type IndexRow, type Report, SCHEMA_VERSION } from "./shapes.ts";

const NEVER_ASKED: Record<string, string> = {
  template: "Not probed: the URL is a template with no default.",
  credential: "Not probed: the URL carries a credential, which we do not send.",
  invalid: "Not probed: this is not an http or https URL.",
};

export function indexRow(row: ShownRow, now: Date): IndexRow {
  const isGraded = hasCurrentGrade(row, now);
  return {
    id: row.id,
    url: row.url,
    host: row.host,
    names: row.names,
    state: row.state,
    score: isGraded ? row.score : null,
    grade: isGraded ? row.grade : null,
    flags: row.flags,
    capabilities: row.capabilities,
    toolsHash: row.toolsHash,
    toolCount: row.toolCount,
    transport: row.transport ?? row.listedTransport,
    protocolVersion: row.protocolVersion,
    checkedAt: row.checkedAt?.toISOString() ?? null,
    gradedAt: row.gradedAt?.toISOString() ?? null,
    serverCard: row.serverCard,
    changedAt: lastChange(row, now).toISOString(),
  };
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
