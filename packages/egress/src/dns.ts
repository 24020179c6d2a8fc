import { lookup, Resolver } from "node:dns/promises";
import { codeOf } from "@mcp-trust/core";
import { EgressError, timedOut } from "./failure.ts";

/** Gives at least one address, or throws. */
export type Resolve = (host: string, signal: AbortSignal) => Promise<string[]>;

/** How long the other family may take once one has given addresses. Some resolvers drop AAAA queries. */
const SECOND_ANSWER_MS = 500;

function dnsFailure(error: unknown): EgressError {
  const code = codeOf(error);
  if (code === "ENOTFOUND" || code === "ENODATA") return new EgressError("dns", "the name has no address");
  if (code === "ECONNREFUSED" || code === "EREFUSED") {
    return new EgressError("ours", "our DNS resolver refused to answer");
  }
  return new EgressError("dns", `the DNS look-up failed (${code})`);
}

/** Asks DNS directly: `lookup` shares four threads, so a few dead names would delay every live one. */
export function dnsResolver(servers?: string[]): Resolve {
  return async (host, signal) => {
    const resolver = new Resolver({ timeout: 1500, tries: 2 });
    if (servers) resolver.setServers(servers);
    const cancel = (): void => resolver.cancel();
    signal.addEventListener("abort", cancel);
    let timer: NodeJS.Timeout | undefined;
    const answered = (addresses: string[]): string[] => {
      // After a stall of ours, the sockets are read once more before we give up.
      if (addresses.length > 0) timer ??= setTimeout(() => setImmediate(cancel), SECOND_ANSWER_MS);
      return addresses;
    };
    const [v4, v6] = await Promise.allSettled([
      resolver.resolve4(host).then(answered),
      resolver.resolve6(host).then(answered),
    ]);
    clearTimeout(timer);
    signal.removeEventListener("abort", cancel);
    if (signal.aborted) throw timedOut();
    const addresses = [v4, v6].flatMap((answer) => (answer.status === "fulfilled" ? answer.value : []));
    if (addresses.length === 0) throw dnsFailure(v4.status === "rejected" ? v4.reason : undefined);
    return addresses;
  };
}

export const resolveInDns: Resolve = dnsResolver();

export const resolveBySystem: Resolve = (host, signal) =>
  new Promise((resolve, reject) => {
    const giveUp = (): void => reject(timedOut());
    signal.addEventListener("abort", giveUp);
    lookup(host, { all: true })
      .then((answers) => resolve(answers.map(({ address }) => address)))
      .catch((error: unknown) => reject(dnsFailure(error)))
      .finally(() => signal.removeEventListener("abort", giveUp));
  });
