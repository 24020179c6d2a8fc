import type { DiscoveryReport } from "@mcp-trust/card";
import type { Observation } from "@mcp-trust/core";
import {
  type ServerCardAudit,
  type ServerCardStatus,
  serverCardReport,
  serverCardStatus,
} from "../events/server-card.ts";
import type { State } from "../grading/state.ts";
import { judgeRound, type Verdict } from "../round.ts";
import { blindTools } from "./blind-pin.ts";

export interface Probed {
  /** The URL that was asked, which salts the pin. */
  url: string;
  observation: Observation;
  serverCard: ServerCardAudit | null;
}

export interface Judgement {
  state: State;
  verdict: Pick<Verdict, "findings" | "flags" | "tools">;
  card: { status: ServerCardStatus | null; report: DiscoveryReport | null };
  /** Null unless a whole list was read. */
  blind: ReturnType<typeof blindTools>;
}

/** Judges a single probe of a URL that has no record. */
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
