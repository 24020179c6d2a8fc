import { describe, expect, test } from "vitest";
import {
  CONFIG_RULES,
  DEFINITION_RULES,
  INDEX_RULES,
  LISTING_RULES,
  PIN_RULES,
  ROUND_RULES,
  RULES,
  standingOf,
} from "../../src/index.ts";
import { wireOddities } from "../../src/rules/wire/oddities.ts";
import { answering, certificate, charging, live } from "../rounds.ts";
import { allPass, testRules } from "./table.ts";

test("each published rule has an id of its own, and is in a list that is run and tested", () => {
  const run = [
    ...ROUND_RULES,
    ...DEFINITION_RULES,
    ...PIN_RULES,
    ...INDEX_RULES,
    ...LISTING_RULES,
    ...CONFIG_RULES,
  ].map(({ id }) => id);
  expect(RULES.map(({ id }) => id).sort()).toEqual([...new Set(run), "rule_not_checked"].sort());
});

const seen = (observation, more = {}) => ({
  ...standingOf(observation),
  observation,
  flags: [],
  unstableTools: [],
  excusePlainHttp: false,
  ...more,
});
const faulty = (kind, more = {}) =>
  seen(answering(0, { obstacle: { type: "fault", step: "discover", kind, detail: "It failed." }, ...more }));
const ISSUER = "https://id.example";
const METADATA = {
  issuer: ISSUER,
  offersS256: true,
  takesClientIdDocuments: true,
  registersClients: true,
  sendsIss: true,
  plainHttp: [],
};
const gated = (more = {}) => {
  const issuers = [{ issuer: ISSUER, wasAsked: true, metadata: METADATA }];
  const oauth = { namedUrl: null, authorizationServers: [ISSUER], wasAsked: true, issuers };
  return seen(answering(401, { oauth: { ...oauth, resource: "https://a.example/", ...more } }));
};
const issuer = (more) => gated({ issuers: [{ issuer: ISSUER, wasAsked: true, metadata: null, ...more }] });
const offering = (more) => issuer({ metadata: { ...METADATA, ...more } });
const noMetadata = { resource: null, authorizationServers: null, issuers: [] };
const sound = seen(live([{ name: "a" }]));
const silent = faulty("timeout", { tls: null });
const plain = live([], { url: "http://a.example/mcp", tls: null });
const flag = { tool: "a", kind: "concealment", matched: "do not tell", waived: null };
const rpcError = { ...answering(200).obstacle, speaksRpc: true, error: { code: -32603, message: "No." } };

describe("a round", () => {
  testRules(ROUND_RULES, [
    ["instruction_like_tool_text", "fail", { ...sound, flags: [flag] }],
    ["instruction_like_tool_text", "pass", { ...sound, flags: [{ ...flag, waived: "It is harmless." }] }],
    ["instruction_like_tool_text", "unknown", gated()],

    ["handshake_failed", "fail", seen(answering(200, { obstacle: rpcError }))],
    ["handshake_failed", "pass", sound],
    ["handshake_failed", "unknown", silent],
    ["not_an_mcp_server", "fail", seen(answering(200))],
    ["not_an_mcp_server", "pass", sound],
    ["tls_failed", "fail", faulty("certificate", { tls: { ...certificate(-1), problem: "expired" } })],
    ["tls_failed", "pass", sound],
    ["tls_failed", "not_applicable", seen(plain)],
    ["tls_failed", "unknown", silent],
    ["no_tls", "fail", seen(plain)],
    ["no_tls", "pass", sound],
    ["no_tls", "not_applicable", seen(plain, { excusePlainHttp: true })],
    ["payee_unstable", "fail", seen(charging("0xa", "0xb"))],
    ["payee_unstable", "pass", seen(charging("0xa", "0xa"))],
    ["payee_unstable", "not_applicable", sound],
    ["tool_definitions_unstable", "fail", { ...sound, unstableFields: ["/_meta/id"] }],
    ["tool_definitions_unstable", "fail", { ...sound, alternating: ["tools"] }],
    ["tool_definitions_unstable", "fail", { ...sound, unstableTools: ["a"] }],
    ["tool_definitions_unstable", "pass", sound],
    ["tool_list_incomplete", "fail", seen(live([], { list: { tools: [], pages: 1, complete: false } }))],
    ["tool_list_incomplete", "pass", sound],
    ["tool_list_incomplete", "unknown", gated()],
    ["tools_readable_without_auth", "fail", sound],
    ["tools_readable_without_auth", "pass", gated()],
    ["tools_readable_without_auth", "not_applicable", seen(live([]))],
    ["uses_sampling", "fail", seen(live([], { handshake: { capabilities: ["sampling"] } }))],
    ["uses_sampling", "unknown", sound],

    // These only report what the probe noted. The quirk tests of packages/engine show it noting them.
    ...wireOddities.map(({ id }) => [id, "fail", seen(live([], { oddities: [{ id, detail: "It did." }] }))]),
    ...allPass(wireOddities, sound),
    ["null_cursor", "unknown", silent],

    ["resource_metadata_unusable", "fail", gated({ authorizationServers: null })],
    ["resource_metadata_unusable", "fail", gated({ ...noMetadata, namedUrl: "https://a.example/meta" })],
    ["resource_metadata_unusable", "pass", gated()],
    ["resource_mismatch", "fail", gated({ resource: "https://a.example/mc" })],
    ["resource_mismatch", "pass", gated()],
    ["resource_mismatch", "not_applicable", gated(noMetadata)],
    ["no_issuer_metadata", "fail", issuer({})],
    ["no_issuer_metadata", "unknown", issuer({ wasAsked: false })],
    ["issuer_mismatch", "fail", offering({ issuer: "https://other.example" })],
    ["issuer_mismatch", "pass", offering({ issuer: `${ISSUER}/` })],
    ["no_pkce", "fail", offering({ offersS256: false })],
    ["no_pkce", "pass", gated()],
    ["no_pkce", "not_applicable", sound],
    ["no_pkce", "unknown", issuer({})],
    ["oauth_over_http", "fail", offering({ plainHttp: ["token_endpoint"] })],
    ["oauth_over_http", "pass", gated()],
    ["no_resource_metadata", "fail", gated(noMetadata)],
    ["no_resource_metadata", "unknown", gated({ ...noMetadata, wasAsked: false })],
    ["relies_on_dcr", "fail", offering({ takesClientIdDocuments: false })],
    ["relies_on_dcr", "pass", gated()],
    ["needs_preregistration", "fail", offering({ takesClientIdDocuments: false, registersClients: false })],
    ["needs_preregistration", "pass", offering({ registersClients: false })],
    ["no_rfc9207_iss", "fail", offering({ sendsIss: false })],
    ["no_rfc9207_iss", "pass", gated()],
    ["oauth_not_checked", "fail", issuer({ wasAsked: false })],
    ["oauth_not_checked", "fail", gated({ ...noMetadata, wasAsked: false })],
    ["oauth_not_checked", "pass", gated()],
  ]);
});

describe("a pin", () => {
  const pinned = { hasTools: true, isPinned: true };
  testRules(PIN_RULES, [
    ...allPass(PIN_RULES, pinned),
    ["tool_definitions_changed", "fail", { ...pinned, change: { severity: "review", tools: ["a"] } }],
    ["tool_definitions_changed", "unknown", { ...pinned, isPinned: false }],
    ["tool_pin_not_recorded", "fail", { ...pinned, isPinned: false }],
    ["tool_pin_not_recorded", "unknown", { hasTools: false, isPinned: false }],
  ]);
});

describe("the comparison with an index", () => {
  const outcomes = {
    same: "pass",
    earlier: "pass",
    unstable: "pass",
    differs: "fail",
    signed_in: "not_applicable",
    not_compared: "unknown",
  };
  testRules(
    INDEX_RULES,
    Object.entries(outcomes).map(([status, is]) => [
      "differs_from_index",
      is,
      { status, summary: "So.", changes: [] },
    ]),
  );
});

describe("listings", () => {
  const listed = (more) => [{ name: "a/b", status: "active", namespaceMatches: true, packages: [], ...more }];
  const advised = (advisories) => listed({ packages: [{ label: "npm a@1.0.0", advisories }] });
  testRules(LISTING_RULES, [
    ...allPass(LISTING_RULES, advised([])),
    ["registry_status", "fail", listed({ status: "deprecated" })],
    ["registry_status", "not_applicable", []],
    ["listed_package_advisories", "fail", advised([["GHSA-1"]])],
    ["listed_package_advisories", "unknown", advised("not_checked")],
    ["listed_package_advisories", "not_applicable", listed({})],
    ["advisories_not_checked", "fail", advised("not_covered")],
    ["third_party_registry_listing", "fail", listed({ namespaceMatches: false })],
    ["not_in_official_registry", "fail", []],
  ]);
});

describe("a config's entry", () => {
  testRules(CONFIG_RULES, [
    ["config_transport_mismatch", "fail", { sseOnly: true, speaksSse: false }],
    ["config_transport_mismatch", "pass", { sseOnly: true, speaksSse: true }],
    ["config_transport_mismatch", "unknown", { sseOnly: true, speaksSse: null }],
    ["config_transport_mismatch", "not_applicable", { sseOnly: false, speaksSse: null }],
  ]);
});
