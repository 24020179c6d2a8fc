#!/usr/bin/env node
// biome-ignore lint/style/useNodejsImportProtocol: an old Node must get as far as the version check
import { createRequire } from "module";

const CHECKER_COMMANDS = ["check", "card", "schema", "inspect", "baseline", "drift", "explain"];

/** Many runs use none of these, so each is loaded when one of its exports is first read. */
const LOADED_ON_USE = ["tldts", "node:child_process", "node:dns/promises", "node:tls", "node:zlib"];

/** Runs checker.ts from the bytecode that the build saved. Another Node version compiles it afresh. */
function runChecker(): void {
  const load = createRequire(import.meta.url);
  const { readFileSync }: typeof import("node:fs") = load("fs");
  const { Script }: typeof import("node:vm") = load("vm");
  const filename = load.resolve("./checker.cjs");
  const cachedData = readFileSync(`${filename}.bytecode`);
  const loadOnUse = (name: string): unknown =>
    LOADED_ON_USE.includes(name) ? new Proxy({}, { get: (_, key) => load(name)[key] }) : load(name);
  new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext()(loadOnUse);
}

// Built for old Nodes too, so that they get this line instead of a syntax error.
const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`mcp-trust needs Node.js 20.19 or later, and this is ${process.version}.`);
  process.exit(1);
}
if (CHECKER_COMMANDS.includes(process.argv[2] ?? "")) runChecker();
else void import("./main.ts");
