import {
  isLoopback,
  type Json,
  OBSERVATION_VERSION,
  type Observation,
  pause,
  SECOND,
  type TypedUrl,
} from "@mcp-trust/core";
import { type Ignored, judgeRound, judgeSavedReport, type Published } from "@mcp-trust/judge";
import { type Measurement, type MeasureOptions, measure } from "./measure.ts";

export interface SavedList {
  tools: Json[];
  complete: boolean;
  protocolVersion: string | null;
}

/** What can be checked, pinned or compared. Only a URL needs the network. */
export type Subject =
  ({ kind: "url" } & TypedUrl) | ({ kind: "list" } & SavedList) | { kind: "report"; report: Published };

function judgeList({ tools, complete, protocolVersion }: SavedList, ignored?: Ignored): Measurement {
  const observation: Observation = {
    schemaVersion: OBSERVATION_VERSION,
    url: "",
    at: new Date().toISOString(),
    tls: null,
    latencyMs: null,
    handshake: { dialect: "legacy", protocolVersion, serverInfo: null, capabilities: [], instructions: null },
    list: { tools, pages: 1, complete },
    confirmingList: null,
    obstacle: null,
    oddities: [],
    oauth: null,
  };
  // A file does not tell who may read the list.
  const skipped: Ignored = (id, tool) => id === "tools_readable_without_auth" || !!ignored?.(id, tool);
  const judged = judgeRound({ observation, ignored: skipped });
  return { ...judged, observation, verdict: { ...judged.verdict, grading: null } };
}

export async function examine(
  subject: Subject,
  options: MeasureOptions & { waitMs?: number },
): Promise<Measurement> {
  if (subject.kind === "list") return judgeList(subject, options.ignored);
  if (subject.kind === "report") {
    return { observation: subject.report.observation, ...judgeSavedReport(subject.report, options.ignored) };
  }
  const giveUpAt = Date.now() + (options.waitMs ?? 0);
  for (;;) {
    const measurement = await measure(subject, options);
    const leftMs = giveUpAt - Date.now();
    if (measurement.verdict.state !== "unreachable" || leftMs <= 0 || options.signal?.aborted)
      return measurement;
    await pause(Math.min(leftMs, isLoopback(subject.url) ? SECOND / 4 : 2 * SECOND), options.signal);
  }
}
