import {
  asString,
  type FaultKind,
  type Json,
  type JsonObject,
  OBSERVATION_VERSION,
  type Observation,
  type OddityId,
  paymentTermsOf,
  typedUrl,
} from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import { FLAG_KINDS, STATES } from "@mcp-trust/judge";
import { z } from "zod";
import type { Skipped, SourceFile, Target } from "./target.ts";

// A report may come from anyone's index, so all that judging reads is checked first.

const text = z.string();
const maybeText = text.nullable();
const texts = z.array(text);
const time = z.iso.datetime({ offset: true });
/** Later releases add values, and the rules pass over those that they do not know. */
const open = <Value extends string>(): z.ZodType<Value> =>
  z.custom<Value>((value) => typeof value === "string");

const step = z.enum(["discover", "sse_stream", "initialize", "initialized", "tools_list"]);
const list = z
  .object({ tools: z.array(z.custom<Json>()), pages: z.number(), complete: z.boolean() })
  .nullable();

const answer = z.object({
  type: z.literal("answer"),
  step,
  status: z.number(),
  contentType: maybeText,
  challenge: maybeText,
  wall: maybeText,
  speaksRpc: z.boolean(),
  error: z
    .object({ code: z.number().nullable(), message: text, supported: texts, requires: texts.optional() })
    .nullable(),
  problem: maybeText,
  excerpt: text,
  payment: z.record(text, z.custom<Json>()).transform(paymentTermsOf).optional(),
});

const issuerMetadata = z.object({
  url: text,
  issuer: text,
  offersS256: z.boolean(),
  takesClientIdDocuments: z.boolean(),
  registersClients: z.boolean(),
  sendsIss: z.boolean(),
  plainHttp: texts,
});

const observation: z.ZodType<Observation> = z.object({
  schemaVersion: z.literal(OBSERVATION_VERSION),
  url: z.url({ protocol: /^https?$/ }),
  at: time,
  tls: z
    .object({
      protocol: maybeText,
      subject: text,
      issuer: text,
      validFrom: maybeText,
      validTo: maybeText,
      problem: z.enum(["expired", "not_yet_valid", "wrong_name", "incomplete_chain", "untrusted"]).nullable(),
    })
    .nullable(),
  latencyMs: z.number().nullable(),
  handshake: z
    .object({
      dialect: z.enum(["modern", "legacy", "sse"]),
      protocolVersion: maybeText,
      serverInfo: z.object({ name: maybeText, version: maybeText, title: maybeText }).nullable(),
      capabilities: texts,
      instructions: maybeText,
    })
    .nullable(),
  list,
  confirmingList: list,
  obstacle: z
    .union([answer, z.object({ type: z.literal("fault"), step, kind: open<FaultKind>(), detail: text })])
    .nullable(),
  oddities: z.array(z.object({ id: open<OddityId>(), detail: text })),
  oauth: z
    .object({
      at: time,
      namedUrl: maybeText,
      metadataUrl: maybeText,
      authorizationServers: texts.nullable(),
      wasAsked: z.boolean(),
      resource: maybeText,
      issuers: z.array(
        z.object({ issuer: text, wasAsked: z.boolean(), metadata: issuerMetadata.nullable() }),
      ),
    })
    .nullable(),
});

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

const sighting = z.object({ observation, flagMatches: z.array(flag) });
const round = z.object({
  at: time,
  state: z.enum(STATES),
  latencyMs: z.number().nullable(),
  score: z.number().nullable(),
});

export const recordedFindings = z.array(z.object({ id: text, message: text, tools: texts.optional() }));

const published = sighting.extend({
  graded: sighting.nullable().default(null),
  history: z.array(round),
  findings: recordedFindings,
  excusePlainHttp: z.boolean().default(false),
});

/** A report from `check --save` or from an index. */
export function savedReport(saved: JsonObject, source: SourceFile): Target | Skipped {
  const name = asString(saved.name) ?? undefined;
  if (saved.status === "SKIPPED")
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
