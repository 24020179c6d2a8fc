import { asArray, type JsonObject, messageOf } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import type { IndexListsAnswer, RegistryAnswer } from "@mcp-trust/engine";
import { recordedFindings } from "@mcp-trust/engine/saved-report";
import { LISTING_RULES } from "@mcp-trust/judge";
import { z } from "zod";
import type { IndexReader } from "./index-reader.ts";

export { IndexReader } from "./index-reader.ts";

export interface IndexAnswer {
  registry: RegistryAnswer;
  indexed: IndexListsAnswer;
}

type Recorded = z.infer<typeof recordedFindings>;

const time = z.iso.datetime();
export const toolVersions = z.array(
  z.object({
    hash: z.string().regex(/^[0-9a-f]{16}$/),
    digest: z.string().nullable(),
    firstSeenAt: time,
    lastSeenAt: time,
    kept: z.boolean().optional(),
  }),
);

const tools = z.array(z.json());
const list = z.object({ tools, complete: z.boolean() }).nullable();
const withLists = z.object({
  toolVersions,
  observation: z.object({ list, confirmingList: list }).nullable(),
  lastTools: tools.nullable(),
});

function registryAnswerIn(report: JsonObject, recorded: Recorded): RegistryAnswer {
  if (asArray(report.listings).length === 0) return { notChecked: "the index holds no listing for it" };
  if (!report.observation) return { notChecked: "the index has not judged it yet" };
  // Only the evidence is the index's word. Levels and advice are our own.
  const findings = LISTING_RULES.flatMap(({ id, level, fix, source, owasp }) => {
    const message = recorded.find((finding) => finding.id === id)?.message;
    return message === undefined ? [] : [{ id, level, message, fix, source, owasp }];
  });
  return { findings };
}

/** The report holds the newest list, so nothing has to be asked that would tell what we were shown. */
function listsIn(report: JsonObject, recorded: Recorded): IndexListsAnswer {
  const held = withLists.safeParse(report).data;
  if (!held) return { notChecked: "the index publishes no timeline of tool lists" };
  const { list, confirmingList } = held.observation ?? {};
  return {
    versions: held.toolVersions,
    tools: held.lastTools ?? (confirmingList?.complete ? confirmingList : list)?.tools ?? [],
    unstableTools: recorded.find(({ id }) => id === "tool_definitions_unstable")?.tools ?? [],
  };
}

/** An index that cannot be read leaves its part not checked, and fails nothing. */
export async function askIndex(index: IndexReader, url: string): Promise<IndexAnswer> {
  try {
    const report = await index.report(url);
    if (!report) return { registry: { listings: [] }, indexed: { notChecked: "it is not in the index" } };
    const recorded = recordedFindings.safeParse(report.findings).data;
    if (!recorded) throw new Error("its answer is not a report");
    // Another spelling, such as one without the query, may rightly have other tools.
    const indexed =
      report.id === endpointIdOf(url)
        ? listsIn(report, recorded)
        : { notChecked: "the index has only another spelling of its URL" };
    return { registry: registryAnswerIn(report, recorded), indexed };
  } catch (error) {
    const unread = { notChecked: `the index cannot be read: ${messageOf(error)}` };
    return { registry: unread, indexed: unread };
  }
}
