// Apart from server.ts, because the benchmarks use that file without Vitest.
import { onTestFinished } from "vitest";
import { type Handler, type LoopbackServer, type ServeOptions, serve } from "./server.ts";

/** A server that closes when the running test ends. */
export async function serveInTest(handler: Handler, options?: ServeOptions): Promise<LoopbackServer> {
  const server = await serve(handler, options);
  onTestFinished(server.close);
  return server;
}
