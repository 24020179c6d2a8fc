import { plainMcp, resultFor } from "@mcp-trust/testkit/mcp";
import { send, sendJson } from "@mcp-trust/testkit/server";
import { expect, test } from "vitest";
import { except, probe, probeUrl } from "./helpers.ts";

const SOUND = {
  code_challenge_methods_supported: ["S256"],
  client_id_metadata_document_supported: true,
  authorization_response_iss_parameter_supported: true,
};

/** Its issuer has a path, and publishes at the last of the three places. */
function withOAuth(
  metadata,
  resource = {},
  otherwise = (call) => send(call, call.verb === "POST" ? 401 : 404),
) {
  return (call) => {
    const issuer = `${call.url.origin}/t1`;
    const document = {
      "/.well-known/oauth-protected-resource/mcp": {
        resource: call.url.origin,
        authorization_servers: [issuer],
        ...resource,
      },
      "/t1/.well-known/openid-configuration": metadata && { issuer, ...SOUND, ...metadata },
    }[call.url.pathname];
    return document ? sendJson(call, 200, document) : otherwise(call);
  };
}

test.each([
  ["", withOAuth({})],
  ["no_issuer_metadata", withOAuth(null)],
  ["issuer_mismatch", withOAuth({ issuer: "https://other.example" })],
  ["no_pkce", withOAuth({ code_challenge_methods_supported: ["plain"] })],
  ["oauth_over_http", withOAuth({ token_endpoint: "http://other.example/token" })],
  ["relies_on_dcr", withOAuth({ client_id_metadata_document_supported: false, registration_endpoint: "/r" })],
  ["needs_preregistration", withOAuth({ client_id_metadata_document_supported: false })],
  ["no_rfc9207_iss", withOAuth({ authorization_response_iss_parameter_supported: false })],
  ["resource_mismatch", withOAuth({}, { resource: "https://other.example" })],
  ["resource_metadata_unusable", withOAuth({}, { authorization_servers: [] })],
  ["oauth_not_checked", withOAuth(null, {}, (call) => send(call, call.verb === "POST" ? 401 : 503))],
])("a gated server gets [%s]", async (ids, handler) => {
  expect((await probe(handler)).findings.join(" ")).toBe(ids);
});

test("the audit runs at first sight, weekly and on a change of state, and not in a quiet round", async () => {
  const first = await probe(withOAuth({ code_challenge_methods_supported: [] }, {}, plainMcp()));
  const known = {
    dialect: first.dialect,
    toolsDigest: first.hashed.digest,
    metadataDigest: first.metadata.digest,
    oauth: first.oauth,
  };
  const requestsWith = async (audit) => {
    first.server.log.length = 0;
    expect((await probeUrl(first.url, { target: { ...known, audit } })).findings).toContain("no_pkce");
    return first.server.log.map(({ method, verb }) => method ?? verb);
  };
  const quiet = ["initialize", "notifications/initialized", "tools/list"];
  const audit = [...quiet, "GET", "GET", "GET", "GET", "server/discover"];
  expect(await requestsWith(first.audit)).toEqual(quiet);
  expect(await requestsWith({ ...first.audit, state: "unreachable" })).toEqual(audit);
  expect(await requestsWith({ ...first.audit, at: "2020-01-01T00:00:00Z" })).toEqual(audit);
});

const answering = (method, result, headers = {}) =>
  except({ [method]: (call) => sendJson(call, 200, resultFor(call, result), headers) });
const greeting = {
  protocolVersion: "2025-11-25",
  capabilities: { tools: {} },
  serverInfo: { name: "a", version: "1" },
};
const discovered = { supportedVersions: ["2026-07-28"], capabilities: { tools: {} } };

test.each([
  ["invalid_handshake_result", answering("initialize", { ...greeting, serverInfo: { name: "a" } })],
  ["invalid_handshake_result", answering("server/discover", discovered)],
  ["invalid_list_result", answering("server/discover", discovered)],
  ["invalid_session_id", answering("initialize", greeting, { "mcp-session-id": "a b" })],
  ["uses_sampling", answering("initialize", { ...greeting, capabilities: { tools: {}, sampling: {} } })],
])("%#: a live server gets %s", async (id, handler) => {
  expect(await probe(handler)).toMatchObject({ state: "live", findings: expect.arrayContaining([id]) });
});
