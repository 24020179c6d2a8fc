import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import { type Answer, compact, type Question, questionShape } from "./answer/shapes.ts";
import { SERVER_INFO, UNAVAILABLE } from "./answer/words.ts";
import { Limited } from "./ledger/limits.ts";

const annotations = { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: true };

/** The two tools, for HTTP and stdio alike. */
export function preflightServer(ask: (question: Question) => Promise<Answer>, hasPolicy = false): McpServer {
  const clearance = hasPolicy
    ? "It is allow for a server that is just as your team approved it. No other answer is a clearance."
    : "No answer is a clearance.";
  const server = new McpServer(SERVER_INFO, { capabilities: { tools: { listChanged: false } } });
  const replying =
    (present: (answer: Answer) => object) =>
    async (question: Question): Promise<CallToolResult> => {
      try {
        const text = JSON.stringify(present(await ask(question)));
        return { content: [{ type: "text", text }], structuredContent: JSON.parse(text) };
      } catch (error) {
        return {
          isError: true,
          content: [{ type: "text", text: error instanceof Limited ? error.message : UNAVAILABLE }],
        };
      }
    };
  server.registerTool(
    "check",
    {
      title: "Check before connecting",
      description:
        "Says what is known of an MCP server or a package before you connect, install or run it. " +
        `\`enforce\` is proceed_with_care, require_human_approval or deny. ${clearance}`,
      inputSchema: questionShape,
      annotations,
    },
    replying((answer) => answer),
  );
  server.registerTool(
    "check_install",
    {
      title: "Check before installing",
      description:
        "A shorter answer, for an MCP server or an npm or PyPI package that you are about to install. " +
        `\`enforce\` is care, ask (a human) or stop. ${clearance}`,
      inputSchema: questionShape.pick({ target: true, ecosystem: true }),
      annotations,
    },
    (question) => replying(compact)({ ...question, action: "install" }),
  );
  return server;
}
