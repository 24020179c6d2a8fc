import { expect, test } from "vitest";
import { classify } from "../src/question/target.ts";

const BOTH = ["npm", "pypi"];

test.each([
  ["https://a.example/mcp", {}, true],
  ["https://a.example/v1/sse/x", {}, true],
  ["https://mcp.a.example/", {}, true],
  ["mcp.example.com", {}, true],
  ["example.com/mcp", { ecosystem: "npm" }, true],
  ["https://a.example/api", { action: "add this MCP server" }, true],
  ["https://a.example/api", { ecosystem: " MCP " }, true],
  ["https://a.example/api", { action: "connect" }, false],
  ["https://a.example/?next=/mcp", {}, false],
  ["https://a.example/#/mcp", {}, false],
  ["https://notmcp.example/", {}, false],
  ["example.com", {}, false],
  ['"url": "https://a.example/api",', {}, true],
  ["https://mcp.a.example/mcp/server-card", { ecosystem: "mcp" }, false],
  ["https://mcp.a.example/.well-known/mcp/server-card.json", {}, false],
  ["https://mcp.a.example/.well-known/agent-card.json", {}, false],
])("%s with %j is a URL; probed: %s", (target, more, looksLikeMcp) => {
  expect(classify({ target, ...more })).toMatchObject({ kind: "url", looksLikeMcp });
});

test("a URL loses its login, query and fragment, and is first matched as it was given", () => {
  expect(classify({ target: " https://A.example./mcp?tenant=1#top " })).toMatchObject({
    url: "https://a.example/mcp",
    addresses: [{ normalised: "https://a.example/mcp?tenant=1" }],
    droppedQuery: true,
  });
  expect(classify({ target: "https://me:secret@a.example/mcp" }).url).toBe("https://a.example/mcp");
  expect(classify({ target: "https://a.example/mcp" }).droppedQuery).toBe(false);
});

test.each([
  ["left-pad", {}, "left-pad", null, BOTH],
  ["left-pad", { action: "npm install" }, "left-pad", null, BOTH],
  ["left-pad", { action: "pad text for my python app" }, "left-pad", null, BOTH],
  ["tides@1.2.3", { action: "run with uvx" }, "tides", "1.2.3", BOTH],
  ["npx -y tides /some/dir", { action: "python" }, "tides", null, ["npm"]],
  ["left-pad", { ecosystem: "PyPI" }, "left-pad", null, ["pypi"]],
  ["left-pad", { ecosystem: "mcp" }, "left-pad", null, BOTH],
  ["serde", { ecosystem: "cargo" }, "serde", null, []],
  ["@scope/mcp@1.2.3", {}, "@scope/mcp", "1.2.3", ["npm"]],
  ["tides@latest", {}, "tides", null, ["npm"]],
  ["tides@^1.2.3", {}, "tides", null, ["npm"]],
  ["tides@1.2", {}, "tides", null, ["npm"]],
  ["tides[cli]==1.2", {}, "tides", "1.2", ["pypi"]],
  ["tides>=1,<2", {}, "tides", null, ["pypi"]],
  ["socket.io", { ecosystem: "npm" }, "socket.io", null, ["npm"]],
  ["chart.js", { action: "install" }, "chart.js", null, BOTH],
  ["npx -y @scope/server", {}, "@scope/server", null, ["npm"]],
  ["uv pip install tides==2.0", {}, "tides", "2.0", ["pypi"]],
  ["npm:tides@1.0.0", {}, "tides", "1.0.0", ["npm"]],
  ["pkg:npm/%40scope/tides@1.0.0", {}, "@scope/tides", "1.0.0", ["npm"]],
  ["https://www.npmjs.com/package/@scope/mcp/v/1.0.0", {}, "@scope/mcp", "1.0.0", ["npm"]],
  ["https://pypi.org/project/mcp-tides/", {}, "mcp-tides", null, ["pypi"]],
])("%s with %j is a package", (target, more, name, version, ecosystems) => {
  expect(classify({ target, ...more })).toEqual({ kind: "package", name, version, ecosystems });
});

// Taken for a package, any of these would slip past the connect rule.
test.each([
  ...["./mcp", "../x", "~/mcp", "/srv/mcp", "C:\\mcp", "\\\\host\\mcp", "file:///mcp", "$HOME/mcp"].map(
    (target) => [target, "local_path"],
  ),
  ["server.js", "local_path"],
  ["dist/server.js", "local_path"],
  ["tides-1.0.0.tgz", "local_path"],
  ["https://github.com/you/mcp-server", "git"],
  ["https://code.example/mcp.git", "git"],
  ["git+https://code.example/mcp", "git"],
  ["git@code.example:you/mcp", "git"],
  ["github:you/mcp", "git"],
  ["you/mcp", "git"],
  ["node server.js", "other"],
  ["npm run build", "other"],
  ["uv run server", "other"],
  ["npx you/mcp", "other"],
  ["npx mcp-remote https://a.example/mcp", "url"],
  ["npm install https://a.example/x", "other"],
  ["io.github.you/server", "other"],
  ["ws://a.example/mcp", "other"],
  ["http://", "other"],
])("%s is %s", (target, kind) => expect(classify({ target }).kind).toBe(kind));
