import { connect, type Socket } from "node:net";
import { codeOf } from "@mcp-trust/core";
import { EgressError, timedOut, toEgressError } from "./failure.ts";

export type OpenSocket = (address: string, port: number) => Socket;

const HEAD_START_MS = 250;
const ATTEMPTS_PER_FAMILY = 2;
const NO_ROUTE = new Set(["ENETUNREACH", "EADDRNOTAVAIL", "EAFNOSUPPORT"]);

/** The addresses are vetted already, and net.isIPv6 takes milliseconds to compile its pattern. */
const isIPv6 = (address: string): boolean => address.includes(":");

const openTcp: OpenSocket = (host, port) => connect({ host, port, noDelay: true });

function inTurn(addresses: readonly string[]): string[] {
  const v4 = addresses.filter((address) => !isIPv6(address)).slice(0, ATTEMPTS_PER_FAMILY);
  const v6 = addresses.filter((address) => isIPv6(address)).slice(0, ATTEMPTS_PER_FAMILY);
  return [v4[0], v6[0], v4[1], v6[1]].filter((address) => address !== undefined);
}

/**
 * Connects to the first address that answers. Node's own family selection abandons an attempt
 * after 250 ms, which fails a far IPv4 server with a dead IPv6 address; here attempts overlap.
 */
export function dial(
  addresses: readonly string[],
  port: number,
  signal: AbortSignal,
  open: OpenSocket = openTcp,
): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const waiting = inTurn(addresses);
    const attempts = new Set<Socket>();
    let failure = new EgressError("ours", "it has only IPv6 addresses, and we have no IPv6 route");
    let timer: NodeJS.Timeout | undefined;

    const finish = (outcome: Socket | EgressError): void => {
      clearTimeout(timer);
      signal.removeEventListener("abort", onAbort);
      for (const socket of attempts) if (socket !== outcome) socket.destroy();
      attempts.clear();
      if (outcome instanceof EgressError) reject(outcome);
      else resolve(outcome);
    };
    const onAbort = (): void => finish(timedOut());

    const tryNext = (): void => {
      clearTimeout(timer);
      const address = waiting.shift();
      if (address === undefined) {
        if (attempts.size === 0) finish(failure);
        return;
      }
      const socket = open(address, port);
      attempts.add(socket);
      socket.once("connect", () => finish(socket));
      socket.on("error", (error) => {
        if (!attempts.delete(socket)) return;
        if (!(isIPv6(address) && NO_ROUTE.has(codeOf(error)))) failure = toEgressError(error);
        tryNext();
      });
      if (waiting.length > 0) timer = setTimeout(tryNext, HEAD_START_MS);
    };

    if (signal.aborted) return onAbort();
    signal.addEventListener("abort", onAbort);
    tryNext();
  });
}
