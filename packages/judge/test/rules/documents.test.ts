import { describe, expect, test } from "vitest";
import { AGENT_CARD_RULES, cardVersionOf } from "../../src/rules/a2a/agent-card.ts";
import { remarksOf } from "../../src/rules/finding.ts";
import { MCPREFLIGHT_RULES } from "../../src/rules/tools/mcpreflight.ts";
import { X402_RULES } from "../../src/rules/x402/challenge.ts";
import { allPass, testRules } from "./table.ts";

describe("an agent card", () => {
  const skill = { id: "a", name: "A", description: "Does a.", tags: [] };
  const modes = { defaultInputModes: ["text/plain"], defaultOutputModes: ["text/plain"] };
  const base = { name: "N", description: "D", version: "1", capabilities: {}, skills: [skill], ...modes };
  const at = (url, protocolBinding = "JSONRPC") => ({
    ...base,
    supportedInterfaces: [{ url, protocolBinding, protocolVersion: "1.0" }],
  });
  const old = { ...base, url: "http://a.example", protocolVersion: "0.3.0" };

  testRules(AGENT_CARD_RULES, [
    ...allPass(AGENT_CARD_RULES, at("a.example:443", "GRPC")),
    ["invalid_card_field", "fail", { ...base, skills: "none" }],
    ["no_endpoint", "fail", base],
    ["relative_endpoint", "fail", at("/a2a")],
    ["plain_http_endpoint", "fail", old],
    ["duplicate_skill_ids", "fail", { ...base, skills: [skill, skill] }],
    ["invalid_interface_field", "fail", at("https://a.example", 5)],
    ["invalid_interface_field", "not_applicable", old],
    ["invalid_skill_field", "fail", { ...base, skills: [{ ...skill, tags: null }] }],
  ]);

  test("is told its version by its shape", () => {
    const cards = [at("/"), old, { url: "https://a.example" }, base];
    expect(cards.map(cardVersionOf)).toEqual(["1.0", "0.2.5 to 0.3", "before 0.2.5", null]);
  });
});

describe("an x402 challenge", () => {
  const terms = { scheme: "exact", asset: "0x1", payTo: "0x2", maxTimeoutSeconds: 60 };
  const option = { ...terms, network: "eip155:8453", amount: "5" };
  const oldOption = { ...terms, network: "base", maxAmountRequired: "5", resource: "/a", description: "" };
  const answer = (document, paymentRequired) => ({ status: 402, payment: { document }, paymentRequired });
  const v2 = (more = {}, header = "e30=") =>
    answer({ x402Version: 2, resource: { url: "/a" }, accepts: [option], ...more }, header);
  const v1 = (more = {}, error = "Pay.") =>
    answer({ x402Version: 1, error, accepts: [{ ...oldOption, ...more }] }, null);
  const paying = (more) => v2({ accepts: [option, { ...option, ...more }] });
  const bare = (status) => ({ status, payment: null, paymentRequired: null });

  testRules(X402_RULES, [
    ...allPass(X402_RULES, v2()),
    ...allPass(X402_RULES, v1()),
    ["no_402", "fail", bare(200)],
    ["no_402", "unknown", bare(503)],
    ["no_payment_document", "fail", bare(402)],
    ["no_payment_document", "not_applicable", bare(200)],
    ["invalid_version", "fail", v2({ x402Version: "2" })],
    ["invalid_version", "not_applicable", bare(402)],
    ["v2_in_body", "fail", v2({}, null)],
    ["invalid_header", "fail", v2({}, "e3-_")],
    ["no_accepts", "fail", v2({ accepts: [] })],
    ["too_many_accepts", "fail", v2({ accepts: Array(1025).fill(option) })],
    ["no_error_text", "fail", v1({}, null)],
    ["missing_resource", "fail", v2({ resource: "/a" })],
    ["missing_resource", "fail", v1({ resource: "" })],
    ["missing_scheme", "fail", paying({ scheme: "" })],
    ["missing_network", "fail", paying({ network: null })],
    ["missing_asset", "fail", paying({ asset: 1 })],
    ["missing_payto", "fail", paying({ payTo: "" })],
    ["missing_amount", "fail", paying({ amount: 5 })],
    ["missing_amount", "fail", v1({ maxAmountRequired: null, amount: "5" })],
    ["missing_description", "fail", v1({ description: null })],
    ["missing_maxtimeoutseconds", "fail", paying({ maxTimeoutSeconds: 0 })],
    ["invalid_network", "fail", paying({ network: "base" })],
    ["amount_not_digits", "fail", paying({ amount: "0.5" })],
  ]);

  test("is told which way to pay is at fault", () => {
    expect(remarksOf(X402_RULES, paying({ payTo: "" }))).toEqual([
      {
        id: "missing_payto",
        level: "error",
        message: "accepts[1].payTo must be a string that is not empty.",
      },
    ]);
  });
});

describe("a tool list, for mcpreflight", () => {
  const taking = (properties) => [{ name: "a", inputSchema: { type: "object", properties } }];
  testRules(MCPREFLIGHT_RULES, [
    ...allPass(MCPREFLIGHT_RULES, taking({ x: { description: "X." } })),
    ["no_tools", "fail", []],
    ["tool_name_missing", "fail", [{ name: "" }]],
    ["input_schema_not_object", "fail", [{ name: "a" }]],
    ["properties_invalid", "fail", taking([])],
    ["property_description_missing", "fail", taking({ x: {} })],
  ]);
});
