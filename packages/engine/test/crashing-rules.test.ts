import { DEFINITION_RULES, ROUND_RULES, remarksOf, serverCardStatus, X402_RULES } from "@mcp-trust/judge";
import { hostedCard, routes, serverCard } from "@mcp-trust/testkit/cards";
import { plainMcp, tool } from "@mcp-trust/testkit/mcp";
import { afterEach, expect, test, vi } from "vitest";
import { OF_CARD } from "../../card/src/rules/index.ts";
import { checkCards } from "../src/index.ts";
import { check } from "../src/library.ts";
import { egress, probe, start } from "./helpers.ts";

afterEach(() => vi.restoreAllMocks());

function crash(rules, id) {
  const rule = rules.find((one) => one.id === id);
  vi.spyOn(rule, "judge").mockImplementation(() => {
    throw new TypeError("boom");
  });
}

test.each([
  ["no_tool_description", DEFINITION_RULES],
  ["tools_readable_without_auth", ROUND_RULES],
])("when %s throws, the round keeps its grade and its other findings", async (id, rules) => {
  const server = plainMcp({ tools: [tool("a/b", "")] });
  const before = await probe(server);
  crash(rules, id);
  const after = await probe(server);

  expect(before.findings).toContain(id);
  expect(after.findings).toEqual(before.findings.map((one) => (one === id ? "rule_not_checked" : one)));
  expect(after.verdict.findings).toContainEqual(
    expect.objectContaining({ rule: id, level: "info", message: expect.stringContaining("boom") }),
  );
  expect([after.state, after.verdict.grading.grade]).toEqual(["live", before.verdict.grading.grade]);
});

test.each([
  ["invalid_tool", {}, "UNKNOWN"],
  ["invalid_tool", { ignore: ["invalid_tool"] }, "PASS"],
  ["invalid_tool", { failOn: ["unusual_tool_name"] }, "FAIL"],
  ["duplicate_tool_names", {}, "PASS"],
  ["duplicate_tool_names", { failOn: ["duplicate_tool_names"] }, "UNKNOWN"],
])("when %s throws, a check with %j is %s", async (id, options, status) => {
  crash(DEFINITION_RULES, id);
  expect(await check({ tools: [tool("a b")] }, options)).toMatchObject({ status });
});

test("a card whose MUST rule throws is neither valid nor invalid", async () => {
  const server = await start(routes((at) => ({ "/mcp/server-card": hostedCard(serverCard(`${at}/mcp`)) })));
  const checked = () => checkCards({ mcpUrl: server.url("/mcp") }, { egress });
  const before = await checked();
  crash(OF_CARD, "card.name");
  const after = await checked();

  expect([before, after].map(serverCardStatus)).toEqual(["valid", null]);
  expect(after).toMatchObject({ passed: before.passed - 1, failed: before.failed });
  expect(after.results.filter(({ crashed }) => crashed)).toMatchObject([{ id: "card.name", status: "skip" }]);
});

test("a report of remarks says that a rule threw, and keeps the others", () => {
  crash(X402_RULES, "no_402");
  expect(remarksOf(X402_RULES, { status: 402, payment: null, paymentRequired: null })).toMatchObject([
    { id: "rule_not_checked", level: "unknown" },
    { id: "no_payment_document", level: "error" },
  ]);
});
