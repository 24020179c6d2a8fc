import { createHash } from "node:crypto";
import { plainMcp, tool } from "@mcp-trust/testkit/mcp";
import { freePort, send, sendJson } from "@mcp-trust/testkit/server";
import { OPTION, paywall } from "@mcp-trust/testkit/x402";
import { expect, test } from "vitest";
import { stateful } from "../../../packages/engine/test/sdk-servers.ts";
import { checker, start } from "./checker.ts";

const withSchema = (inputSchema) => plainMcp({ tools: [tool("a", "A.", { inputSchema })] });
const gate = (call) =>
  call.url.pathname === "/meta"
    ? sendJson(call, 200, { resource: call.url.origin, authorization_servers: [call.url.origin] })
    : send(call, 401, "", { "www-authenticate": `Bearer resource_metadata="${call.url.origin}/meta"` });
const { amount, ...rest } = OPTION;
const V1 = {
  ...rest,
  network: "base",
  maxAmountRequired: amount,
  resource: "https://a.example",
  description: "",
};
const inBody = (document) => (call) => sendJson(call, 402, document);

test.each([
  ["schema", "STATIC_SCHEMA_CHECKS_PASSED", stateful, "PASS", 0],
  ["schema", "NO_TOOLS", plainMcp({ tools: [] }), "PASS", 0],
  ["schema", "INPUT_SCHEMA_NOT_OBJECT", withSchema({ type: "array" }), "FAIL", 1],
  ["schema", "REQUIRED_PROPERTY_UNDEFINED", withSchema({ type: "object", required: ["x"] }), "FAIL", 1],
  ["schema", "AUTH_GATE_VERIFIED", gate, "AUTH_GATED", 0],
  ["inspect", null, paywall(OPTION), "PASS", 0],
  ["inspect", "NO_ERROR_TEXT", inBody({ x402Version: 1, accepts: [V1] }), "PASS", 0],
  ["inspect", "MISSING_PAYTO", paywall({ ...OPTION, payTo: "" }), "FAIL", 1],
  ["inspect", "V2_IN_BODY", inBody({ x402Version: 2, accepts: [OPTION] }), "FAIL", 1],
  ["inspect", "NO_PAYMENT_DOCUMENT", inBody({}), "FAIL", 1],
  ["inspect", "NO_402", (call) => send(call, 200), "FAIL", 1],
])("%s reports %s", async (mode, finding, handler, finalStatus, exitCode) => {
  const server = await start(handler);
  const { code, stdout } = await checker().run(mode, server.url(), "--format=json", "--unheard-of=1");
  const report = JSON.parse(stdout);
  expect([code, report]).toMatchObject([
    exitCode,
    { reportVersion: 1, mode, endpoint: server.url(), finalStatus },
  ]);
  if (finding) expect(report.findings.map(({ code }) => code)).toContain(finding);
  else expect([report.http.status, report.x402.version, report.x402.accepts]).toEqual([402, 2, [OPTION]]);
  expect(JSON.stringify(server.log)).not.toMatch(/payment-signature|x-payment|tools\/call/);
});

test("when nothing answers, only inspect prints a report", async () => {
  const url = `http://127.0.0.1:${await freePort()}/`;
  const { run, json } = checker();
  expect(await run("schema", url, "--json")).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(/^UNKNOWN: /),
  });
  expect(await json("inspect", url)).toMatchObject({
    code: 2,
    report: { findings: [{ code: "REQUEST_FAILED" }] },
  });
  expect((await run("inspect")).code).toBe(3);
});

test("its baseline files are read and written, with its fingerprint", async () => {
  const option = { ...OPTION };
  const server = await start(paywall(option));
  const { run, json, read, write } = checker();
  const shape = { httpStatus: 402, version: 2, accepts: [OPTION] };
  const fingerprint = createHash("sha256").update(JSON.stringify(shape)).digest("hex");
  const theirs = { baselineVersion: 1, endpoint: server.url(), method: "POST", fingerprint, shape };
  const file = write("mcpreflight-baseline.json", theirs);

  const same = { finalStatus: "UNCHANGED", method: "POST", baseline: { file, fingerprint }, current: shape };
  expect(await json("drift", server.url())).toMatchObject({
    code: 0,
    report: { ...same, currentFingerprint: fingerprint },
  });
  expect((await run("baseline", server.url(), "--method=POST", `--baseline=${file}`)).code).toBe(0);
  expect(JSON.parse(read(file))).toMatchObject(theirs);
  option.payTo = "0x7h1ef";
  const drifted = { finalStatus: "DRIFTED", changes: [expect.stringContaining("payTo")] };
  expect(await json("drift", server.url())).toMatchObject({ code: 1, report: drifted });
});

test("a baseline of what is neither MCP nor x402 exits 1, and its file is still written", async () => {
  const server = await start((call) => send(call, 200, "Hello there"));
  const { run, read } = checker();
  expect((await run("baseline", server.url(), "--baseline=mcpreflight-baseline.json")).code).toBe(1);
  expect(JSON.parse(read("mcpreflight-baseline.json")).shape).toEqual({
    httpStatus: 200,
    version: null,
    accepts: [],
  });
});
