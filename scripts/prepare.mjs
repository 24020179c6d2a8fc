// Installs and builds. It has no imports and no new syntax, so that an old Node reaches the check.
const [major, minor] = process.versions.node.split(".").map(Number);
if (major < 20 || (major === 20 && minor < 19)) {
  console.error(`mcp-trust needs Node.js 20.19 or later, and this is ${process.version}.`);
  process.exit(1);
}
import("./build.mjs");
