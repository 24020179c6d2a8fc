import { TRANSPORTS } from "@mcp-trust/core";
import { observationSchema, oneOf } from "@mcp-trust/core/observation-schema";
import {
  CAPABILITIES,
  CHANGE_TYPES,
  EVENT_KINDS,
  FLAG_KINDS,
  GRADES,
  LEVELS,
  SERVER_CARD_STATUSES,
  SEVERITIES,
  STATES,
} from "@mcp-trust/judge";
import { z } from "zod";
import { eventSealShape, logSizeShape, sightShape } from "../log/shapes.ts";

// The feeds' types, and the source of their JSON Schemas. Fields and values are added, never changed.

export const SCHEMA_VERSION = 1;

const time = z.iso.datetime();
const hash = z.string().regex(/^[0-9a-f]{16}$/);
const names = z.array(z.string());
const capabilities = z.array(oneOf(CAPABILITIES));
const file = { schemaVersion: z.int() };
const list = { ...file, generatedAt: time };

export const indexRowShape = z.object({
  id: z.string().regex(/^[0-9a-f]{20}$/),
  url: z.string(),
  host: z.string(),
  names,
  state: oneOf(STATES),
  score: z.int().min(0).max(100).nullable(),
  grade: z.enum(GRADES).nullable(),
  flags: z.array(oneOf(FLAG_KINDS)),
  capabilities: capabilities.nullable().describe("What its tools can do. Null until some were read"),
  toolsHash: hash.nullable(),
  toolCount: z.int().nullable(),
  transport: oneOf(TRANSPORTS),
  protocolVersion: z.string().nullable(),
  checkedAt: time.nullable(),
  gradedAt: time.nullable(),
  serverCard: oneOf(SERVER_CARD_STATUSES).nullable(),
  changedAt: time.describe("When more than the time of the check last changed"),
});

export const mirrorHeadShape = z.object({
  epoch: z.string(),
  reloadCount: z.int().describe("When this or the epoch changes, a mirror must load everything again"),
  changedUntil: time.describe("The value to give as changed_since next time"),
});

const index = z.object({
  ...list,
  ...mirrorHeadShape.shape,
  left: names.optional().describe("With changed_since: the ids that have left the registry"),
  next: z.string().nullable(),
  endpoints: z.array(indexRowShape),
});

const flag = z.object({
  kind: oneOf(FLAG_KINDS),
  tool: z.string().nullable(),
  toolHash: hash,
  pointer: z.string(),
  before: z.string(),
  matched: z.string(),
  after: z.string(),
  disguise: z.string().nullable(),
  waived: z.string().nullable(),
});

const toolCapabilities = z.object({
  tool: z.string(),
  capabilities,
  evidence: z.array(
    z.object({
      capability: oneOf(CAPABILITIES),
      source: oneOf(["name", "description", "parameter", "value"]),
      word: z.string().nullable(),
    }),
  ),
  declaredDestructive: z.boolean(),
});

const round = z.object({
  at: time,
  state: oneOf(STATES),
  latencyMs: z.number().nullable(),
  score: z.int().nullable(),
});
const observation = observationSchema.nullable();

const serverCardAudit = z.object({
  checkedAt: time,
  cardUrl: z.string().nullable(),
  catalogUrl: z.string().nullable(),
  summary: z.string(),
  results: z.array(
    z.object({
      id: z.string(),
      level: oneOf(["must", "should", "info"]),
      status: oneOf(["pass", "fail", "skip"]),
      detail: z.string(),
      fix: z.string().optional(),
    }),
  ),
});

const digest = z.string().describe("The SHA-256 whose first 16 digits are the hash");

const toolVersion = z.object({
  hash,
  digest: digest.nullable(),
  toolCount: z.int().nullable(),
  firstSeenAt: time,
  lastSeenAt: time,
  kept: z.boolean().describe("The list is in api/tools/HASH.json"),
});

const report = indexRowShape.extend({
  ...file,
  reason: z.string(),
  listed: z.boolean(),
  leftRegistryAt: time.nullable(),
  historyErasedAt: time.nullable(),
  listings: z.array(
    z.object({
      name: z.string(),
      version: z.string().nullable(),
      title: z.string().nullable(),
      description: z.string().nullable(),
      status: z.string(),
      namespaceMatches: z.boolean(),
    }),
  ),
  rubricVersion: z.int().nullable(),
  deductions: z.array(
    z.object({
      id: z.string(),
      points: z.number(),
      title: z.string(),
      evidence: z.string(),
      fix: z.string(),
    }),
  ),
  shortOfA: names,
  flagMatches: z.array(flag),
  findings: z.array(
    z.object({
      id: z.string(),
      level: z.enum(LEVELS),
      message: z.string(),
      fix: z.string(),
      source: z.string(),
      owasp: names,
    }),
  ),
  history: z.array(round),
  days: z.array(
    z.object({
      day: z.iso.date(),
      successes: z.int(),
      failures: z.int(),
      unknown: z.int(),
      meanLatencyMs: z.int().nullable(),
      score: z.int().nullable(),
    }),
  ),
  observation,
  graded: z.object({ observation, flagMatches: z.array(flag) }).nullable(),
  metadataHash: hash.nullable().describe("Of the rest of each tool, and the declared capabilities"),
  toolCapabilities: z.array(toolCapabilities).nullable(),
  toolVersions: z.array(toolVersion).describe("Each run of rounds that read one whole list, newest first"),
  lastTools: z.array(z.unknown()).nullable(),
  serverCardAudit: serverCardAudit.nullable().describe("Null with neither a card nor a catalog"),
});

const agent = z.object({
  host: z.string(),
  cardUrl: z.string(),
  name: z.string(),
  hash,
  checkedAt: time.describe("When the card was last read"),
  unreadableSince: time.nullable().describe("The first try since then that gave no card"),
  flags: z.array(oneOf(FLAG_KINDS)),
  flagMatches: z.array(flag),
});

const change = z.object({
  tool: z.string().nullable(),
  type: oneOf(CHANGE_TYPES),
  pointer: z.string(),
  before: z.unknown(),
  after: z.unknown(),
  words: z.array(z.object({ op: z.enum(["same", "added", "removed"]), text: z.string() })).nullable(),
  sentence: z.string(),
  severity: oneOf(SEVERITIES),
  capabilities: capabilities.optional(),
});

const event = z.object({
  id: z.int(),
  at: time,
  kind: oneOf(EVENT_KINDS),
  severity: oneOf(SEVERITIES),
  sentence: z.string(),
  group: z.string(),
  host: z.string(),
  endpointId: z.string().nullable(),
  url: z.string().nullable(),
  names,
  capabilities: capabilities.nullable().describe("Of the tools, parameters and values that it adds"),
  changes: z.array(change).nullable().describe("Null once dropped to keep an endpoint's history bounded"),
  abridged: z.boolean().describe("The whole diff is in api/events/ID.json"),
  seal: eventSealShape
    .nullable()
    .describe("Ties it to the signed log. Null while an older event awaits its entry"),
  correctedFrom: time.optional().describe("The time that it was logged with, if our clock was then ahead"),
  omitted: z
    .record(z.string(), z.int())
    .optional()
    .describe("For each field that was cut to fit, how many items or characters it lacks"),
});

const hashes = { oldHash: hash.nullable(), newHash: hash.nullable() };
const driftEvent = event.extend({ ...hashes, added: names, removed: names, changed: names });
const cardEvent = event.extend({ ...hashes, type: oneOf(["changed", "removed"]) });

function eventList(item: z.ZodType): z.ZodType {
  const link = z.string().nullable();
  return z.object({
    ...list,
    epoch: z.string(),
    logSize: logSizeShape,
    older: link,
    next: link.optional(),
    events: z.array(item),
  });
}

const spread = z.object({
  of: z.string().describe("What was counted"),
  denominator: z.int(),
  counts: z.array(z.object({ value: z.string(), count: z.int() })),
});

const census = z.object({
  endpoints: z.int(),
  hosts: z.int(),
  agents: z.int(),
  optedOutHosts: z.int(),
  states: spread,
  grades: spread,
  flags: spread,
  protocolVersions: spread,
  transports: spread,
  largestHosts: spread,
  serverCards: spread,
  serverCardRules: z.array(
    z.object({
      id: z.string(),
      judged: z.int().describe("Listed endpoints at which it passed or failed"),
      failed: z.int(),
    }),
  ),
});

/** By the name of the file that each describes. */
export const SHAPES = {
  index,
  endpoint: report,
  tools: z.object({ ...file, hash, digest, tools: z.array(z.unknown()) }),
  a2a: z.object({ ...list, agents: z.array(agent) }),
  drift: eventList(driftEvent),
  "a2a-drift": eventList(cardEvent),
  changes: eventList(event),
  event: event.extend(file),
  sights: z.object({ ...list, logSize: logSizeShape, sights: z.array(sightShape) }),
  census: census.extend(list),
};

export type IndexRow = z.infer<typeof indexRowShape>;
export type MirrorHead = z.infer<typeof mirrorHeadShape>;
export type Report = z.infer<typeof report>;
export type Spread = z.infer<typeof spread>;
export type Census = z.infer<typeof census>;
export type Agent = z.infer<typeof agent>;
export type PublicEvent = z.infer<typeof event>;
