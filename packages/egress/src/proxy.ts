import { request as httpRequest } from "node:http";
import { isIP, type Socket } from "node:net";
import { unescape as percentDecoded } from "node:querystring";
import { hostOf, isLoopback } from "@mcp-trust/core";
import { inNetworks, parseNetwork } from "./addresses.ts";
import type { EgressOptions } from "./connection.ts";
import { dial } from "./dial.ts";
import { EgressError, toEgressError } from "./failure.ts";
import { addressesOf, isTrusted, isUnder, refuseBarredUrl, vet } from "./guard.ts";
import { certificateError, startTls, tlsFacts } from "./tls.ts";

/** The variables as they were written. A bad one matters only to a request that would use it. */
export interface ProxySettings {
  http?: string;
  https?: string;
  bypass: string[];
}

const PROXY_SIGN_IN = 407;

/** As in curl, the lower-case name wins. Undefined when no proxy is set. */
export function proxyFrom(env: NodeJS.ProcessEnv): ProxySettings | undefined {
  const read = (name: string): string | undefined =>
    env[name]?.trim() || env[name.toUpperCase()]?.trim() || undefined;
  const [http, https] = [read("http_proxy"), read("https_proxy")];
  const bypass = (read("no_proxy") ?? "").toLowerCase().split(/[\s,]+/);
  return http || https ? { http, https, bypass: bypass.filter(Boolean) } : undefined;
}

export function portOf(url: URL): number {
  return Number(url.port) || (url.protocol === "https:" ? 443 : 80);
}

function bypasses(entry: string, url: URL): boolean {
  const [, written = entry, port] = /^(\[.*\]|[^:]*):(\d+)$/.exec(entry) ?? [];
  if (port !== undefined && Number(port) !== portOf(url)) return false;
  const [name = "", host = ""] = [written, hostOf(url)].map((one) => one.replace(/^\[|\]$/g, ""));
  const network = parseNetwork(name);
  if (network) return isIP(host) !== 0 && inNetworks(host, [network]);
  return name === "*" || isUnder(host, name.replace(/^\*?\.|\.$/g, ""));
}

/** The proxy that a request to this URL takes; undefined when it goes direct. */
export function proxyFor(url: URL, settings: ProxySettings | undefined): string | undefined {
  if (!settings) return undefined;
  const isThisMachine = isLoopback(url.href) && !url.hostname.endsWith(".localhost");
  if (isThisMachine || settings.bypass.some((entry) => bypasses(entry, url))) return undefined;
  return url.protocol === "https:" ? settings.https : settings.http;
}

/** The text may hold a password, so the error does not repeat it. */
function parseProxy(written: string, target: URL): URL {
  const text = written.includes("://") ? written : `http://${written}`;
  if (/^https?:\/\/[^/?#]+\/?$/i.test(text) && URL.canParse(text)) return new URL(text);
  const variable = target.protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY";
  const shape = "http://USER:PASSWORD@HOST:PORT, with any / ? or # in the password percent-encoded";
  throw new EgressError("ours", `${variable} must be an http or https proxy, as in ${shape}`);
}

/** The host that the proxy is asked for. It can reach more than we may, so the guard comes first. */
async function destinationOf(url: URL, options: EgressOptions, signal: AbortSignal): Promise<string> {
  if (isTrusted(url, options) && options.onlyNet.length === 0) {
    // Behind a proxy there is often no DNS for the outside, and a typed origin needs no vetting.
    await refuseBarredUrl(url, options);
    return hostOf(url);
  }
  const [address = ""] = await vet(url, options, signal).catch((error: unknown) => {
    const { kind, message } = toEgressError(error);
    if (kind !== "dns") throw error;
    throw new EgressError("proxy", `we could not vet its address before asking the proxy (${message})`);
  });
  // The proxy looks a name up again, and may get another address. Over https the certificate would show that.
  if (url.protocol === "https:" || isTrusted(url, options)) return hostOf(url);
  return address.includes(":") ? `[${address}]` : address;
}

async function reach(proxy: URL, options: EgressOptions, signal: AbortSignal): Promise<Socket> {
  const addresses = await addressesOf(hostOf(proxy), options, true, signal);
  const tcp = await dial(addresses, portOf(proxy), signal, options.openSocket);
  if (proxy.protocol === "http:") return tcp;
  const secure = await startTls(tcp, hostOf(proxy), "http/1.1", signal, options.trust);
  const { problem } = tlsFacts(secure);
  if (problem === null) return secure;
  secure.destroy();
  throw certificateError(problem);
}

/** Gives the status of the proxy's answer. */
function askForTunnel(socket: Socket, proxy: URL, path: string, userAgent: string, signal: AbortSignal) {
  const login = Buffer.from(percentDecoded(`${proxy.username}:${proxy.password}`)).toString("base64");
  const headers = {
    host: path,
    connection: "keep-alive",
    "user-agent": userAgent,
    ...((proxy.username || proxy.password) && { "proxy-authorization": `Basic ${login}` }),
  };
  return new Promise<number | undefined>((resolve, reject) => {
    httpRequest({ method: "CONNECT", path, headers, signal, createConnection: () => socket })
      .on("connect", ({ statusCode }) => resolve(statusCode))
      .on("error", reject)
      .end();
  });
}

/**
 * A socket to the URL's host, through the proxy. Plain http is tunnelled too: were it forwarded,
 * the proxy's own 403 or 502 could not be told from the server's.
 */
export async function tunnel(
  url: URL,
  written: string,
  options: EgressOptions,
  signal: AbortSignal,
): Promise<Socket> {
  const proxy = parseProxy(written, url);
  const destination = `${await destinationOf(url, options, signal)}:${portOf(url)}`;
  const ourProxy = `our proxy at ${proxy.host}`;
  const failed =
    (kind: "ours" | "proxy") =>
    (error: unknown): never => {
      throw new EgressError(kind, `${ourProxy} failed: ${toEgressError(error).message}`);
    };
  const socket = await reach(proxy, options, signal).catch(failed("ours"));
  const status = await askForTunnel(socket, proxy, destination, options.userAgent, signal).catch(
    failed("proxy"),
  );
  if (status === 200) return socket;
  socket.destroy();
  if (status === PROXY_SIGN_IN) throw new EgressError("ours", `${ourProxy} wants a valid login (HTTP 407)`);
  throw new EgressError("proxy", `${ourProxy} did not connect us to it (HTTP ${status})`);
}
