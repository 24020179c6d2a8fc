import { clip, codeOf, hostOf, isLoopback, messageOf, type TypedUrl } from "@mcp-trust/core";
import type { Silence } from "../seen.ts";
import { isPrivate } from "../validation/private-hosts.ts";
import type { Client, Outgoing } from "./reader.ts";

const MAX_REDIRECTS = 3;

class Refused extends Error {}

function isLocal(url: URL): boolean {
  return isLoopback(url.href) || /^(?:0\.0\.0\.0|\[::\])$/.test(url.hostname);
}

/** A server may name its own origin or a public one. One on this machine may name this machine too. */
function vet(url: URL, typed: URL[]): void {
  if (!/^https?:$/.test(url.protocol)) throw new Refused("only http and https are asked");
  if (typed.some(({ origin }) => origin === url.origin)) return;
  if (isPrivate(url) || (isLocal(url) && !typed.some(isLocal)))
    throw new Refused("its address is not public");
}

function staysHome(from: URL, to: URL): URL {
  const isUpgrade = hostOf(to) === hostOf(from) && from.protocol === "http:" && to.protocol === "https:";
  if (to.origin === from.origin || isUpgrade) return to;
  throw new Refused(`it redirects to another origin, ${to.origin}`);
}

function explain(error: unknown): Silence {
  if (error instanceof Refused) return { kind: "barred", failure: error.message };
  if (error === "deadline") return { kind: "unanswered", failure: "no answer in time" };
  const isOldTls = /PROTOCOL_VERSION|UNSUPPORTED_PROTOCOL/.test(codeOf((error as Error)?.cause));
  return { kind: isOldTls ? "old_tls" : "unanswered", failure: clip(messageOf(error), 200) };
}

/** `typed` are the URLs that the caller gave, which may be private. */
export function overFetch(fetcher: typeof fetch, typed: TypedUrl[]): Client {
  const given = typed.map(({ url }) => new URL(url));
  let sent = 0;

  async function follow(url: URL, request: Outgoing, redirectsLeft: number): Promise<[Response, URL]> {
    const ask = (redirect: "manual" | "follow"): Promise<Response> => {
      sent++;
      const init = { ...request, redirect, credentials: "omit", cache: "no-store" } as const;
      return fetcher(url.href, init);
    };
    const response = await ask("manual");
    if (response.type === "opaqueredirect") {
      // A browser does not say where a redirect points until it has followed it.
      const followed = await ask("follow");
      return [followed, staysHome(url, new URL(followed.url))];
    }
    const location = response.headers.get("location");
    const isRedirect = [301, 302, 303, 307, 308].includes(response.status) && request.method === "GET";
    if (!isRedirect || location === null) return [response, url];
    void response.body?.cancel().catch(() => {});
    if (redirectsLeft === 0) throw new Refused(`more than ${MAX_REDIRECTS} redirects`);
    return follow(staysHome(url, new URL(location, url)), request, redirectsLeft - 1);
  }

  return {
    explain,
    sent: () => sent,
    setsOrigin: new Request("https://a.example/", { headers: { origin: "null" } }).headers.has("origin"),
    async send(target, request) {
      vet(target, given);
      // An injected fetch may ignore its signal.
      const timeUp = new Promise<never>((_, reject) => {
        request.signal.addEventListener("abort", () => reject("deadline"));
      });
      const [response, url] = await Promise.race([timeUp, follow(target, request, MAX_REDIRECTS)]);
      const body = response.body?.getReader();
      return {
        url: url.href,
        status: response.status,
        tls: null,
        isFiltered: response.type === "cors",
        header: (name) => response.headers.get(name),
        read: async () => (await Promise.race([timeUp, body?.read()]))?.value ?? null,
        close: async () => void body?.cancel().catch(() => {}),
      };
    },
  };
}
