import { transportOf } from "@mcp-trust/core";
import { sha256, shortHash } from "@mcp-trust/drift";
import { raisedKinds } from "../flags/flagging.ts";
import type { EndpointRecord } from "./endpoint-record.ts";

/**
 * What an endpoint's row repeats from its record, so that lists and feeds read no records. Each key
 * is a column of `endpoints`. Null clears the column, and undefined keeps what an earlier round saw.
 */
export function summaryOf({ verdict, latest, toolsRead, serverCard }: EndpointRecord) {
  const { state, grading, flags, tools, capabilities } = verdict;
  const { at, handshake } = latest.rest;
  return {
    checkedAt: new Date(at),
    state,
    score: grading?.score ?? null,
    grade: grading?.grade ?? null,
    gradedAt: grading && new Date(grading.at),
    flags: raisedKinds(flags),
    capabilities,
    toolsHash: tools && shortHash(tools.digest),
    toolCount: tools?.count ?? toolsRead,
    transport: handshake ? transportOf(handshake.dialect) : undefined,
    protocolVersion: handshake?.protocolVersion ?? undefined,
    serverCard: serverCard?.status ?? null,
  };
}

/** The same for two rounds that found the same. It leaves out messages, which may quote a time or a latency. */
export function verdictDigestOf(record: EndpointRecord): string {
  const { checkedAt: _checked, gradedAt: _graded, ...summary } = summaryOf(record);
  const { grading, findings, flags, metadata, instructions } = record.verdict;
  const found = [
    summary,
    grading?.deductions.map(({ id, points }) => [id, points]),
    findings.map(({ id }) => id).sort(),
    flags.map(({ kind, toolHash, waived }) => [kind, toolHash, waived]),
    metadata?.digest,
    instructions?.digest,
  ];
  return shortHash(sha256(JSON.stringify(found)));
}
