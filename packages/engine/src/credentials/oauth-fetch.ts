import { deadline, UserError } from "@mcp-trust/core";
import { DOCUMENT_CAP, EgressError, type EgressOptions, refuseExposure, Visit } from "@mcp-trust/egress";
import type { FetchLike } from "@modelcontextprotocol/client";

export interface OAuthNetwork {
  egress: EgressOptions;
  /** For each request. */
  timeoutMs: number;
}

/** A `fetch` for the SDK that passes the guard and the proxy. Only the `typed` URLs' origins may be private. */
export function guardedFetch({ egress, timeoutMs }: OAuthNetwork, typed: (string | undefined)[]): FetchLike {
  const trustedOrigin = typed.flatMap((url) => (url ? new URL(url).origin : []));
  return async (address, init = {}) => {
    const url = new URL(address);
    const visit = new Visit({ ...egress, trustedOrigin });
    const { signal, clear } = deadline(timeoutMs);
    try {
      // Even metadata needs TLS, since it says where the secrets go.
      refuseExposure(url, egress.proxy);
      const response = await visit.request(url, {
        method: init.method === "POST" ? "POST" : "GET",
        headers: Object.fromEntries(new Headers(init.headers)),
        body: init.body?.toString(),
        signal,
      });
      const headers = { "content-type": response.mediaType ?? "" };
      return new Response((await response.text(DOCUMENT_CAP)) || null, { status: response.status, headers });
    } catch (error) {
      if (!(error instanceof EgressError)) throw error;
      const isUnvetted = /is not public|is not probed|could not vet/.test(error.message);
      const advice = isUnvetted ? ". If it is your authorization server, name it with --issuer" : "";
      throw new UserError(`${url.origin} cannot be asked: ${error.message}${advice}`);
    } finally {
      clear();
      visit.close();
    }
  };
}
