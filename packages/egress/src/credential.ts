import { isLoopback } from "@mcp-trust/core";
import { EgressError } from "./failure.ts";
import { type ProxySettings, proxyFor } from "./proxy.ts";

/** Headers, with lower-case names, for the MCP requests to one origin. */
export interface Credential {
  origin: string;
  headers: Record<string, string>;
}

/** Throws if anyone between us and this URL could read a secret. */
export function refuseExposure(url: URL, proxy: ProxySettings | undefined): void {
  if (url.protocol === "https:") return;
  if (!isLoopback(url.href)) throw new EgressError("barred", "a credential is never sent over plain http");
  if (proxyFor(url, proxy) === undefined) return;
  const advice = `use https, or add ${url.hostname} to NO_PROXY`;
  throw new EgressError("barred", `a credential never crosses a proxy over plain http: ${advice}`);
}
