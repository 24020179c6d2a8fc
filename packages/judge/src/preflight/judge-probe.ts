import type { Observation } from "@mcp-trust/core";
import { type ServerCardAudit, serverCardReport, serverCardStatus } from "../events/server-card.ts";
import { judgeRound } from "../round.ts";
import { blindMetadata, blindTools } from "./blind-pin.ts";

export interface Probed {
  /** The URL that was asked, which salts the pin. */
  url: string;
  observation: Observation;
  serverCard: ServerCardAudit | null;
}

export type Judgement = ReturnType<typeof judgeProbe>;

/** Judges a single probe of a URL that has no record. `blind` is null unless a whole list was read. */
export function judgeProbe({ url, observation, serverCard }: Probed) {
  const { verdict, list, confirmingList, metadata, confirmingMetadata } = judgeRound({ observation });
  const { state, reason, findings, flags, tools } = verdict;
  const [confirming, again] = observation.confirmingList?.complete
    ? [confirmingList, confirmingMetadata]
    : [list, metadata];
  const definitions = tools && list && confirming && blindTools(url, list, confirming);
  const rest = metadata && again ? blindMetadata(url, metadata.value, again.value) : undefined;
  const blind = definitions && { ...definitions, metadata: rest };
  const report = serverCard && serverCardReport(serverCard.found, observation);
  return {
    state,
    verdict: { reason, findings, flags, tools },
    card: { status: report && serverCardStatus(report), report },
    blind,
  };
}
