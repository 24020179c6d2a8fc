import { asString, type JsonObject, typedUrl } from "@mcp-trust/core";
import { observationSchema } from "@mcp-trust/core/observation-schema";
import { endpointIdOf } from "@mcp-trust/drift";
import { FLAG_KINDS, STATES } from "@mcp-trust/judge";
import { z } from "zod";
import type { Skipped, SourceFile, Target } from "./target.ts";

// A report may come from anyone's index, so all that judging reads is checked first.

const text = z.string();
const maybeText = text.nullable();

const flag = z.object({
  kind: z.enum(FLAG_KINDS),
  tool: maybeText,
  toolHash: text,
  pointer: text,
  before: text,
  matched: text,
  after: text,
  disguise: maybeText,
  waived: maybeText,
});

const evidence = z.object({ observation: observationSchema, flagMatches: z.array(flag) });
const round = z.object({
  at: z.iso.datetime({ offset: true }),
  state: z.enum(STATES),
  latencyMs: z.number().nullable(),
  score: z.number().nullable(),
});

export const recordedFindings = z.array(
  z.object({ id: text, message: text, tools: z.array(text).optional() }),
);

const published = evidence.extend({
  graded: evidence.nullable().default(null),
  history: z.array(round),
  findings: recordedFindings,
  excusePlainHttp: z.boolean().default(false),
});

/** A report from `check --save` or from an index. */
export function savedReport(saved: JsonObject, source: SourceFile): Target | Skipped {
  const name = asString(saved.name) ?? undefined;
  if (saved.status === "SKIPPED" || (saved.state === null && saved.url === null))
    return { name, source, skipped: "it was skipped when the report was saved" };
  if (saved.observation === null)
    return { name: asString(saved.url) ?? name, source, skipped: "the index has not probed it" };
  if (saved.observation === undefined)
    throw new Error("it holds no observation: write it with --save, not --json");
  const parsed = published.safeParse(saved);
  if (!parsed.success)
    throw new Error(`its ${parsed.error.issues[0]?.path.join(".")} is not as a report has it`);
  const { url } = parsed.data.observation;
  const id = asString(saved.id) ?? endpointIdOf(url);
  return {
    id,
    name,
    source,
    shown: typedUrl(url)?.shown ?? url,
    subject: { kind: "report", report: parsed.data },
  };
}
