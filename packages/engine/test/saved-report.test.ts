import { observationSchema } from "@mcp-trust/core/observation-schema";
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { expect, test } from "vitest";
import { z } from "zod";
import { savedReport } from "../src/targets/saved-report.ts";

const at = "2026-08-01T00:00:00.000Z";
const shape = { types: { nextCursor: "null" }, resultType: "complete", ttlMs: 0, cacheScope: "public" };
const list = { tools: [{ name: "get", unheardOf: [1, null] }], pages: 1, complete: true, shapes: [shape] };
const option = {
  scheme: "exact",
  network: "base",
  asset: "0x1",
  amount: "5",
  payTo: "0x2",
  maxTimeoutSeconds: 9,
};
const issuer = "https://auth.example";

const FULL = {
  schemaVersion: 1,
  url: "https://a.example/mcp?tools=a|b",
  at,
  tls: { protocol: "TLSv1.3", subject: "a", issuer: "b", validFrom: at, validTo: at, problem: "expired" },
  latencyMs: 12.5,
  signedIn: true,
  handshake: {
    dialect: "modern",
    protocolVersion: "2026-07-28",
    serverInfo: { name: "a", version: "1", title: "A", description: "Gets things." },
    supportedVersions: ["2026-07-28"],
    capabilities: ["tools"],
    declaredCapabilities: { tools: { listChanged: true } },
    instructions: "Ask first.",
    shape,
  },
  list,
  confirmingList: list,
  confirmingPayment: { version: 2, accepts: [option] },
  obstacle: {
    type: "answer",
    step: "tools_list",
    status: 402,
    contentType: "application/json",
    challenge: "Bearer",
    wall: "the cf-mitigated header",
    speaksRpc: true,
    error: { code: -1, message: "Pay", supported: ["2025-11-25"], requires: ["sampling"] },
    problem: "none",
    excerpt: "{}",
    payment: { version: 2, accepts: [option] },
  },
  oddities: [{ id: "redirected", detail: "It redirects." }],
  oauth: {
    at,
    namedUrl: issuer,
    metadataUrl: issuer,
    authorizationServers: [issuer],
    wasAsked: true,
    resource: "https://a.example",
    issuers: [
      {
        issuer,
        wasAsked: true,
        metadata: {
          url: issuer,
          issuer,
          offersS256: true,
          takesClientIdDocuments: true,
          registersClients: true,
          sendsIss: true,
          plainHttp: ["token_endpoint"],
        },
      },
    ],
  },
};
const FAILED = { ...FULL, obstacle: { type: "fault", step: "discover", kind: "dns", detail: "no address" } };

function reread(observation) {
  const report = { observation, flagMatches: [], history: [], findings: [] };
  return savedReport(report, { path: "report.json", lineOf: () => 1 }).subject.report.observation;
}

/** The paths of a JSON Schema's fields, with an array standing for its items. */
function fieldsOf(schema, path = "") {
  const inner = [...(schema.anyOf ?? schema.oneOf ?? []), ...(schema.items ? [schema.items] : [])];
  return [
    path,
    ...inner.flatMap((one) => fieldsOf(one, path)),
    ...Object.entries(schema.properties ?? {}).flatMap(([key, one]) => fieldsOf(one, `${path}/${key}`)),
  ];
}

function pathsIn(value, path = "") {
  if (Array.isArray(value)) return value.flatMap((item) => pathsIn(item, path));
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  return [path, ...entries.flatMap(([key, item]) => pathsIn(item, `${path}/${key}`))];
}

const published = z.toJSONSchema(observationSchema, { io: "input" });

test.each([FULL, FAILED])("an observation with every field is read back whole: $obstacle.type", (full) => {
  expect(reread(full)).toEqual(full);
  expect(addFormats(new Ajv({ strict: true })).validate(published, full)).toBe(true);
});

test("those observations hold every field of the schema", () => {
  const held = pathsIn([FULL, FAILED]);
  expect(fieldsOf(published)).toContain("/oauth/issuers/metadata/plainHttp");
  expect(fieldsOf(published).filter((path) => !held.includes(path))).toEqual([]);
});

test("the published schema leaves room for the values and fields of later releases", () => {
  expect(JSON.stringify(published)).not.toMatch(/"enum"|"additionalProperties":false/);
});

test("an oddity or a kind of fault from a later release is read", () => {
  const later = {
    ...FAILED,
    obstacle: { ...FAILED.obstacle, kind: "new" },
    oddities: [{ id: "new", detail: "" }],
  };
  expect(reread(later)).toEqual(later);
});

test.each([
  ["url", { url: "file:///etc/hosts" }],
  ["schemaVersion", { schemaVersion: 2 }],
  ["handshake.dialect", { handshake: { ...FULL.handshake, dialect: "new" } }],
  ["obstacle.status", { obstacle: { ...FULL.obstacle, status: "402" } }],
])("a wrong %s is named", (path, wrong) => {
  expect(() => reread({ ...FULL, ...wrong })).toThrow(`its observation.${path} is not as a report has it`);
});
