import { once } from "node:events";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { type AddressInfo, connect } from "node:net";
import type { Duplex } from "node:stream";
import { isLoopback } from "@mcp-trust/core";
import type { Certificate } from "./authority.ts";

export interface LoopbackProxy {
  /** With its login, if it wants one. */
  url: string;
  /** For the product: `HTTP_PROXY` and `HTTPS_PROXY`. */
  env: Record<string, string>;
  /** The `host:port` of each tunnel that was asked for. */
  asked: string[];
  /** All that clients sent through the tunnels, as the proxy could read it. */
  carried: string;
  /** Set it to answer every CONNECT with this status. */
  failWith: number | null;
  close(): void;
}

interface ProxyOptions {
  login?: { user: string; password: string };
  /** For `proxy.test.localhost`. With one, the proxy itself is reached over TLS. */
  certificate?: Certificate;
}

/** A CONNECT proxy that reaches loopback alone. Like Squid, it answers 503 for a server that is down. */
export async function serveProxy({ login, certificate }: ProxyOptions = {}): Promise<LoopbackProxy> {
  const sockets = new Set<Duplex>();
  const server = certificate ? createSecureServer(certificate) : createServer();
  const expected = login && `Basic ${Buffer.from(`${login.user}:${login.password}`).toString("base64")}`;
  server.on("connect", ({ url: destination = "", headers }, client: Duplex) => {
    const refuse = (status: number): void => void client.end(`HTTP/1.1 ${status} No\r\n\r\n`);
    sockets.add(client.on("error", () => {}));
    proxy.asked.push(destination);
    if (headers["proxy-authorization"] !== expected) return refuse(407);
    if (proxy.failWith) return refuse(proxy.failWith);
    if (!isLoopback(`http://${destination}`)) return refuse(403);
    const upstream = connect(Number(destination.split(":").at(-1)), "127.0.0.1");
    let isOpen = false;
    upstream.on("error", () => (isOpen ? client.destroy() : refuse(503)));
    client.on("close", () => upstream.destroy());
    upstream.on("connect", () => {
      isOpen = true;
      client.write("HTTP/1.1 200 Connection established\r\n\r\n");
      client.on("data", (chunk: Buffer) => {
        proxy.carried += chunk.toString("latin1");
      });
      client.pipe(upstream).pipe(client);
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const user = login ? `${encodeURIComponent(login.user)}:${encodeURIComponent(login.password)}@` : "";
  const url = certificate ? `https://${user}proxy.test.localhost:${port}` : `http://${user}127.0.0.1:${port}`;
  const proxy: LoopbackProxy = {
    url,
    env: { HTTP_PROXY: url, HTTPS_PROXY: url },
    asked: [],
    carried: "",
    failWith: null,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
  return proxy;
}
