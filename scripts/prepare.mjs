// Installs and builds. It has no imports and no new syntax, so that an old Node reaches the check.
if (Number(process.versions.node.split(".")[0]) < 20) {
  console.error(`mcp-trust needs Node.js 20 or later, and this is ${process.version}.`);
  process.exit(1);
}
import("./build.mjs");
