#!/usr/bin/env node
// Built for old Nodes too, so that they get this line instead of a syntax error.
if (Number(process.versions.node.split(".")[0]) < 20) {
  console.error(`mcp-trust needs Node.js 20 or later, and this is ${process.version}.`);
  process.exit(1);
}
void import("./main.ts");
