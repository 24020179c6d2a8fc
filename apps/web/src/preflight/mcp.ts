import { type Answer, Limited, type Question } from "@mcp-trust/preflight";
import { preflightServer } from "@mcp-trust/preflight/mcp-server";
import {
  createMcpHandler,
  isLegacyRequest,
  type McpServer,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";

const QUIET = { debug() {}, info() {}, warn() {}, error() {} };

/** The SDK's own stateless fallback always streams, which `curl` and `jq` would have to unwrap. */
async function answerLegacy(server: McpServer, request: Request): Promise<Response> {
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  return transport.handleRequest(request).finally(() => server.close());
}

/** One POST to /mcp, in either era. There are no sessions, so a call needs no handshake. */
export async function answerMcp(
  raw: Request,
  body: string,
  ask: (question: Question) => Promise<Answer>,
): Promise<Response> {
  const refusals: Limited[] = [];
  const server = (): McpServer =>
    preflightServer((question) =>
      ask(question).catch((error: unknown) => {
        if (error instanceof Limited) refusals.push(error);
        throw error;
      }),
    );
  // Every answer is JSON, so the headers that a plain `curl -d` sends will do.
  const headers = new Headers(raw.headers);
  headers.set("accept", "application/json, text/event-stream");
  headers.set("content-type", "application/json");
  const request = new Request(raw.url, { method: "POST", headers, body });

  const modern = { legacy: "reject", responseMode: "json", maxSubscriptions: 0, logger: QUIET } as const;
  const response = (await isLegacyRequest(request))
    ? await answerLegacy(server(), request)
    : await createMcpHandler(server, modern).fetch(request);
  const [refusal] = refusals;
  if (!refusal) return response;
  const retry = { ...Object.fromEntries(response.headers), "retry-after": String(refusal.retryAfterSeconds) };
  return new Response(response.body, { status: 429, headers: retry });
}
