#!/usr/bin/env node
// biome-ignore lint/style/useNodejsImportProtocol: an old Node must get as far as the version check
import { createRequire } from "module";

const CHECKER_COMMANDS = [
  "check",
  "card",
  "schema",
  "inspect",
  "baseline",
  "drift",
  "accept",
  "show",
  "explain",
];

// Built for old Nodes too, so that they get this line instead of a syntax error.
const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`mcp-trust needs Node.js 20.19 or later, and this is ${process.version}.`);
  process.exit(1);
}
if (CHECKER_COMMANDS.includes(process.argv[2] ?? "")) createRequire(import.meta.url)("./checker.cjs");
else void import("./main.ts");
