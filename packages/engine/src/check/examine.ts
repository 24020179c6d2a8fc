import { isLoopback, type Json, type Observation, pause, SECOND, type TypedUrl } from "@mcp-trust/core";
import { type Ignored, judgeRound, judgeSavedReport, type Published } from "@mcp-trust/judge";
import { blankObservation, type Measurement, type MeasureOptions, measure } from "./measure.ts";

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
    ...blankObservation(""),
    handshake: {
      dialect: "legacy",
      protocolVersion,
      serverInfo: null,
      capabilities: [],
      declaredCapabilities: {},
      instructions: null,
    },
    list: { tools, pages: 1, complete },
  };
  // A file does not tell who may read the list.
  const skipped: Ignored = (id, tool) => id === "tools_readable_without_auth" || !!ignored?.(id, tool);
  const judged = judgeRound({ observation, ignored: skipped });
  return { ...judged, observation, verdict: { ...judged.verdict, grading: null } };
}

type ExamineOptions = MeasureOptions & { waitMs?: number };

function mayBeStarting({ verdict, observation: { obstacle } }: Measurement): boolean {
  return verdict.state === "unreachable" || (obstacle?.type === "fault" && obstacle.kind === "proxy");
}

async function measureSubject(subject: Subject, options: ExamineOptions): Promise<Measurement> {
  if (subject.kind === "list") return judgeList(subject, options.ignored);
  if (subject.kind === "report") {
    return { observation: subject.report.observation, ...judgeSavedReport(subject.report, options.ignored) };
  }
  const giveUpAt = Date.now() + (options.waitMs ?? 0);
  for (;;) {
    const measurement = await measure(subject, options);
    const leftMs = giveUpAt - Date.now();
    if (!mayBeStarting(measurement) || leftMs <= 0 || options.signal?.aborted) return measurement;
    await pause(Math.min(leftMs, isLoopback(subject.url) ? SECOND / 4 : 2 * SECOND), options.signal);
  }
}

export async function examine(subject: Subject, options: ExamineOptions): Promise<Measurement> {
  return { ...(await measureSubject(subject, options)), toolsRequired: options.requireTools };
}
