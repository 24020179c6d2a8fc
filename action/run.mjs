// The Action's step. Inputs come in variables and go to the command as arguments: no shell reads them.
import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { appendFileSync, existsSync, mkdtempSync, readFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const COMMAND = fileURLToPath(new URL("../dist/mcp-trust.js", import.meta.url));
const MODES = ["schema", "check", "inspect", "baseline", "drift"];
const EXTENSIONS = { markdown: "md", json: "json", sarif: "sarif", text: "txt" };
const WORST_FIRST = ["FAIL", "DRIFTED", "UNKNOWN", "AUTH_GATED", "PASS", "UNCHANGED"];
const EXIT_USAGE = 3;
/** GitHub drops a summary of over 1 MiB, and a character can take three bytes. */
const SUMMARY_LENGTH = 300_000;

const input = (name, fallback = "") => process.env[`INPUT_${name}`]?.trim() || fallback;
const lines = (name) =>
  input(name)
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);
const read = (path) => (existsSync(path) ? readFileSync(path, "utf8") : "");

function refuse(problem) {
  console.log(`::error::${problem}`);
  process.exit(EXIT_USAGE);
}

function append(variable, text) {
  if (process.env[variable]) appendFileSync(process.env[variable], text);
}

function switchFor(flag) {
  const value = input(flag.toUpperCase().replace("-", "_"), "false").toLowerCase();
  if (value !== "true" && value !== "false") refuse(`${flag} must be true or false`);
  return value === "true" ? [`--${flag}`] : [];
}

/** A secret that the workflow wrote into the input goes on in a variable, so that no process list shows it. */
function headerOption(line, at) {
  const [name, value] = line.split(/:(.*)/);
  if (value === undefined) refuse("each line of header must read Name: value");
  if (/\$\{|\s\$[A-Z_]+$/.test(value)) return `--header=${line}`;
  process.env[`MCP_TRUST_ACTION_HEADER_${at}`] = value;
  return `--header=${name}: \${MCP_TRUST_ACTION_HEADER_${at}}`;
}

const [mode, format, failOn] = [
  input("MODE", "schema"),
  input("FORMAT", "markdown"),
  input("FAIL_ON", "true"),
];
const targets = lines("ENDPOINT");
const isSwitch = /^(?:true|false)$/i.test(failOn);
if (!MODES.includes(mode)) refuse(`mode must be one of ${MODES.join(", ")}`);
if (!Object.hasOwn(EXTENSIONS, format)) refuse("format must be markdown, json, sarif or text");
if ((targets.length === 0 && mode !== "drift") || targets.some((target) => target.startsWith("-")))
  refuse("endpoint must be a URL or a file");
if (!isSwitch && mode !== "check" && mode !== "drift")
  refuse(`fail-on must be true or false in mode ${mode}`);

const credentials = [
  ...lines("HEADER").map(headerOption),
  ...lines("ALLOW_ENV").map((binding) => `--allow-env=${binding}`),
  ...["config-headers", "require-tools"].flatMap(switchFor),
];
if (credentials.length > 0 && (mode === "schema" || mode === "inspect"))
  refuse(`mode ${mode} takes no credentials and no require-tools: use check, baseline or drift`);

const folder = mkdtempSync(join(process.env.RUNNER_TEMP ?? tmpdir(), "mcp-trust-"));
const pathFor = (kind) => join(folder, `report.${EXTENSIONS[kind]}`);
// Mode drift reads what mode baseline wrote, or else what the command did.
const PEER_LOCK = "mcpreflight-baseline.json";
const defaultLock = mode === "baseline" || existsSync(PEER_LOCK) ? PEER_LOCK : "mcp-trust.lock.json";
const args = [
  mode,
  `--format=${format}`,
  ...[...new Set([format, "markdown", "json"])].map((kind) => `--output=${kind}:${pathFor(kind)}`),
  ...(mode === "baseline" || mode === "drift" ? [`--baseline=${input("BASELINE", defaultLock)}`] : []),
  ...(isSwitch ? [] : [`--fail-on=${failOn}`]),
  ...credentials,
  ...targets,
];
const run = spawnSync(process.execPath, [COMMAND, ...args], { encoding: "utf8", maxBuffer: 2 ** 28 });
const exitCode = run.status ?? 2;

// The runner obeys workflow commands in a step's output, and the report quotes the server.
const token = randomUUID();
console.log(`::stop-commands::${token}\n${run.stdout ?? ""}${run.stderr ?? ""}\n::${token}::`);

const reports = [JSON.parse(read(pathFor("json")) || "[]")].flat();
const statuses = reports.map((report) => report.finalStatus ?? report.status);
const status = WORST_FIRST.find((one) => statuses.includes(one)) ?? "UNKNOWN";
const scores = reports.flatMap(({ score }) => score ?? []);
const outputs = {
  status,
  "exit-code": exitCode,
  grade:
    reports
      .flatMap(({ grade }) => grade ?? [])
      .sort()
      .at(-1) ?? "",
  score: scores.length > 0 ? Math.min(...scores) : "",
  report: existsSync(pathFor(format)) ? pathFor(format) : "",
  json: reports.length > 0 ? pathFor("json") : "",
};
append(
  "GITHUB_OUTPUT",
  Object.entries(outputs)
    .map(([name, value]) => `${name}=${value}\n`)
    .join(""),
);

const whole = read(pathFor("markdown")) || `### ${status}\n\n${(run.stderr ?? "").replace(/^/gm, "    ")}\n`;
// Cut between lines, so that no code span is left open around the server's text.
const summary = whole.slice(0, whole.lastIndexOf("\n", SUMMARY_LENGTH) + 1);
append("GITHUB_STEP_SUMMARY", summary);

// A mistake in the workflow fails the job even when verdicts do not.
if (exitCode === EXIT_USAGE || (exitCode !== 0 && failOn.toLowerCase() !== "false")) {
  console.log(
    `::error::mcp-trust ${mode}: ${exitCode === EXIT_USAGE ? "an input is wrong; see the log" : status}`,
  );
  process.exitCode = exitCode;
}
