import type { Client, Silence } from "@mcp-trust/card";
import { ByteBudget, EgressError, OLD_TLS, type Visit } from "@mcp-trust/egress";
import { isEventStream } from "./documents.ts";

function explain(error: unknown): Silence {
  if (!(error instanceof EgressError)) throw error;
  const failure = error.message;
  if (error.kind === "barred" || error.kind === "redirect") return { kind: "barred", failure };
  if (["cap", "ours", "proxy"].includes(error.kind)) return { kind: "limit", failure };
  return { kind: failure === OLD_TLS ? "old_tls" : "unanswered", failure };
}

/** Lets the search for Server Cards ask through the guard. It counts the requests from `sentBefore` on. */
export function cardClient(visit: Visit, sentBefore: number = visit.sent): Client {
  return {
    explain,
    setsOrigin: true,
    sent: () => visit.sent - sentBefore,
    async send(url, request) {
      if (visit.wasAskedToWait) throw new EgressError("cap", "a host asked us to slow down");
      const response = await visit.request(url, request);
      // The reader stops at its own limit.
      const budget = new ByteBudget(Infinity);
      return {
        url: response.url.href,
        status: response.status,
        tls: response.tlsVersion,
        isFiltered: false,
        header: (name) => (response.header(name) === null ? null : response.headers(name).join(", ")),
        read: async () => (isEventStream(response) ? null : response.read(budget)),
        close: () => response.close(),
      };
    },
  };
}
