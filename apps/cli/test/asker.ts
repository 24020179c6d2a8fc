import { siteOf } from "@mcp-trust/testkit/product";

/** Starts a web process, and gives ways to ask it. */
export async function serving(product, env = {}) {
  const running = product.start(["serve"], env);
  const { origin } = new URL(await siteOf(running));
  const post = (path, body, headers = {}) =>
    fetch(origin + path, {
      method: "POST",
      headers,
      body: typeof body === "string" ? body : JSON.stringify(body),
    });
  return {
    origin,
    post,
    async ask(target, action = "read") {
      const answer = await (await post("/v1/preflight", { target, action })).json();
      return { ...answer, remote: answer.data?.remote_mcp };
    },
    /** Gives all that it printed. */
    async stop() {
      running.process.kill();
      const { stdout, stderr } = await running.done;
      return stdout + stderr;
    },
  };
}

export const toolCall = (target, action = "read") => ({
  jsonrpc: "2.0",
  id: 1,
  method: "tools/call",
  params: { name: "check", arguments: { target, action } },
});
