import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { plainMcp, tool } from "@mcp-trust/testkit/mcp";
import { send } from "@mcp-trust/testkit/server";
import { behindApiKey } from "@mcp-trust/testkit/sign-in";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { checker, start, TOKEN } from "./checker.ts";

const action = parse(readFileSync("action.yml", "utf8"));
const step = action.runs.steps.find(({ id }) => id === "run");

/** Runs the step as a runner would: expressions are filled in as text, then bash reads the script. */
async function runStep(inputs, { folder, read, write } = checker()) {
  const fill = (text) =>
    text.replace(
      /\$\{\{ inputs\.([\w-]+) \}\}/g,
      (_, name) => inputs[name] ?? action.inputs[name].default ?? "",
    );
  const env = {
    ...Object.fromEntries(Object.entries(step.env).map(([name, value]) => [name, fill(value)])),
    PATH: process.env.PATH,
    MCP_TRUST_ONLY_NET: "127.0.0.1/32",
    GITHUB_ACTION_PATH: process.cwd(),
    RUNNER_TEMP: folder,
    GITHUB_OUTPUT: write("outputs", ""),
    GITHUB_STEP_SUMMARY: write("summary", ""),
  };
  const [code, log] = await new Promise((resolve) =>
    execFile("bash", ["-eo", "pipefail", "-c", fill(step.run)], { cwd: folder, env }, (error, stdout) =>
      resolve([error?.code ?? 0, stdout]),
    ),
  );
  const outputs = Object.fromEntries(
    read("outputs")
      .split("\n")
      .filter(Boolean)
      .map((line) => line.split("=")),
  );
  const obeyed = log.replace(/::stop-commands::(\S+)\n[\s\S]*\n::\1::/, "");
  return { code, obeyed, outputs, summary: read("summary"), files: readdirSync(folder) };
}

test("it sets every output and writes a summary, and a server cannot command the runner", async () => {
  const server = await start(plainMcp({ tools: [tool("x\n::add-mask::a ##[error]b\nstatus=FAIL")] }));
  const { code, outputs, summary, obeyed } = await runStep({
    endpoint: server.url(),
    mode: "check",
    format: "sarif",
  });
  expect([code, outputs, obeyed.trim()]).toMatchObject([
    0,
    { status: "PASS", grade: "A", "exit-code": "0" },
    "",
  ]);
  expect(Object.keys(outputs)).toEqual(Object.keys(action.outputs));
  expect(JSON.parse(readFileSync(outputs.report, "utf8")).version).toBe("2.1.0");
  expect(summary).toMatch(/^### PASS/);
});

test.each([
  [200, "true", 1, "FAIL"],
  [503, "true", 2, "UNKNOWN"],
  [200, "false", 0, "FAIL"],
  [401, "true", 0, "AUTH_GATED"],
])("HTTP %i with fail-on %s exits %i", async (httpStatus, failOn, code, status) => {
  const server = await start((call) => send(call, httpStatus, "Some text"));
  const result = await runStep({ endpoint: server.url(), "fail-on": failOn });
  expect(result).toMatchObject({ code, outputs: { status }, summary: expect.stringContaining(status) });
});

test("baseline and drift cover tools", async () => {
  const offered = { tools: [tool("a")] };
  const [endpoint, cli] = [(await start(plainMcp(offered))).url(), checker()];
  expect((await runStep({ endpoint, mode: "baseline" }, cli)).code).toBe(0);
  offered.tools = [];
  expect(await runStep({ endpoint, mode: "drift" }, cli)).toMatchObject({
    code: 1,
    outputs: { status: "DRIFTED" },
  });
});

test("a header is sent in the modes that take one, and is in no output", async () => {
  const gated = behindApiKey("authorization", `Bearer ${TOKEN}`, plainMcp({ tools: [tool(`a ${TOKEN}`)] }));
  const inputs = { endpoint: (await start(gated)).url(), header: `Authorization: Bearer ${TOKEN}\n` };
  const result = await runStep({ ...inputs, mode: "check", "require-tools": "true" });
  expect(result).toMatchObject({ code: 0, summary: expect.stringContaining("not the public grade") });
  expect(result.summary + readFileSync(result.outputs.json, "utf8")).not.toContain(TOKEN);
  expect((await runStep({ ...inputs, header: "", mode: "check", "require-tools": "true" })).code).toBe(2);
  expect((await runStep(inputs)).code).toBe(3);
});

test("drift finds the command's lock file, and needs no endpoint", async () => {
  const [server, cli] = [await start(plainMcp()), checker()];
  await cli.run("baseline", server.url());
  expect(await runStep({ mode: "drift" }, cli)).toMatchObject({ code: 0, outputs: { status: "UNCHANGED" } });
});

test("hostile inputs stay data", async () => {
  const server = await start(plainMcp());
  const shell = `'"; touch owned; $(touch owned) \`touch owned\` #`;
  const cases = [
    [{ endpoint: server.url(`/${shell}`) }, 0],
    [{ endpoint: "--save=owned", mode: "check" }, 3],
    [{ mode: `check${shell}` }, 3],
    [{ format: `json\n::error::${shell}` }, 3],
    [{ mode: "check", "fail-on": `warn --save=owned ${shell}` }, 3],
    [{ mode: "baseline", baseline: shell }, 0],
  ];
  for (const [inputs, code] of cases) {
    const result = await runStep({ endpoint: server.url(), ...inputs });
    expect([inputs, result.code]).toEqual([inputs, code]);
    expect(result.files).not.toContain("owned");
    expect(result.obeyed).not.toContain("owned");
  }
});
