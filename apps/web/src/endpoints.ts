import { asString } from "@mcp-trust/core";
import { shortHash } from "@mcp-trust/drift";
import { raisedKinds } from "@mcp-trust/judge";
import {
  type AgentRow,
  allDossiers,
  type Dossier,
  dossiers,
  type EndpointRow,
  GRADE_LIFETIME_MS,
  listedAgents,
  listedEndpoints,
} from "@mcp-trust/store";
import { namespaceMatches } from "./namespace.ts";
import { type Agent, type IndexRow, type Report, SCHEMA_VERSION } from "./shapes.ts";
import { json, jsonList, type Route, type Site, single } from "./site.ts";

const NEVER_ASKED: Record<string, string> = {
  template: "Not probed: the URL is a template with no default.",
  credential: "Not probed: the URL carries a credential, which we do not send.",
  invalid: "Not probed: this is not an http or https URL.",
};

export function indexRow(row: EndpointRow, now: Date): IndexRow {
  const isGraded = row.gradedAt !== null && now.getTime() - row.gradedAt.getTime() < GRADE_LIFETIME_MS;
  return {
    id: row.id,
    url: row.url,
    host: row.host,
    names: row.names,
    state: row.state,
    score: isGraded ? row.score : null,
    grade: isGraded ? row.grade : null,
    flags: row.flags,
    toolsHash: row.toolsHash,
    toolCount: row.toolCount,
    transport: row.transport ?? row.listedTransport,
    protocolVersion: row.protocolVersion,
    checkedAt: row.checkedAt?.toISOString() ?? null,
    gradedAt: row.gradedAt?.toISOString() ?? null,
  };
}

export function reportOf({ row, listings, days, measured }: Dossier, now: Date): Report {
  const summary = indexRow(row, now);
  const grading = summary.grade === null ? null : measured?.verdict.grading;
  const gradedEarlier = grading && measured?.gradedObservation;
  return {
    schemaVersion: SCHEMA_VERSION,
    ...summary,
    reason: measured?.verdict.reason ?? NEVER_ASKED[row.problem ?? ""] ?? "Not tried yet.",
    listed: row.leftAt === null,
    leftRegistryAt: row.leftAt?.toISOString() ?? null,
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
    lastTools: measured?.lastTools ?? null,
  };
}

function agentOf({ host, cardUrl, name, digest, checkedAt, flags }: AgentRow): Agent {
  const seen = { hash: shortHash(digest), checkedAt: checkedAt.toISOString() };
  return { host, cardUrl, name, ...seen, flags: raisedKinds(flags), flagMatches: flags };
}

export function listHead({ now }: Site): object {
  return { schemaVersion: SCHEMA_VERSION, generatedAt: now.toISOString() };
}

export const endpointRoutes: Route[] = [
  {
    pattern: /^api\/endpoints\/([0-9a-f]{20})\.json$/,
    async render({ db, now }, ids) {
      const [dossier] = await dossiers(db, ids);
      return dossier ? json(reportOf(dossier, now)) : null;
    },
    async *files({ db, now }) {
      for await (const dossier of allDossiers(db)) {
        yield [`api/endpoints/${dossier.row.id}.json`, json(reportOf(dossier, now))];
      }
    },
  },
  single("api/index.json", async (site) =>
    jsonList(listHead(site), "endpoints", listedEndpoints(site.db), (row) => indexRow(row, site.now)),
  ),
  single("api/a2a.json", async (site) => jsonList(listHead(site), "agents", listedAgents(site.db), agentOf)),
];
