import type { Observation } from "@mcp-trust/core";
import {
  blindTools,
  judgeRound,
  type ServerCardAudit,
  serverCardReport,
  serverCardStatus,
} from "@mcp-trust/judge";
import type { EndpointView } from "./answer/endpoint-view.ts";

export interface Probed {
  /** The URL that was asked, which salts the pin. */
  url: string;
  observation: Observation;
  serverCard: ServerCardAudit | null;
}

export interface Judgement extends Pick<EndpointView, "state" | "verdict" | "card"> {
  /** Null unless a whole list was read. */
  blind: ReturnType<typeof blindTools>;
}

/** Pure, on plain JSON, so that a large list can be judged on another thread. */
export function judgeProbe({ url, observation, serverCard }: Probed): Judgement {
  const { verdict, list, confirmingList } = judgeRound({ observation });
  const { state, findings, flags, tools } = verdict;
  const confirming = observation.confirmingList?.complete ? confirmingList : list;
  const blind = tools && list && confirming && blindTools(url, list, confirming);
  const report = serverCard && serverCardReport(serverCard.found, observation);
  return {
    state,
    verdict: { findings, flags, tools },
    card: { status: report && serverCardStatus(report), report },
    blind,
  };
}
