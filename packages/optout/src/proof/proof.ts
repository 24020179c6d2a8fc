import { Resolver } from "node:dns/promises";
import { isIP } from "node:net";
import { deadline, SECOND } from "@mcp-trust/core";
import { EgressError, type EgressOptions, Visit } from "@mcp-trust/egress";
import type { OptOutRequest } from "@mcp-trust/store/optout";
import type { OptOutContext, ResolveTxt } from "../context.ts";

/** The request holds no token, so a page that echoes its path cannot show one. */
const FILE_PATH = "/.well-known/mcp-trust.txt";
const FILE_BYTES = 16 * 1024;
const TIMEOUT_MS = 10 * SECOND;

type Place = Pick<OptOutRequest, "host" | "origin">;

export function proofPlaces({ host, origin }: Place): { record: string; file: string } {
  return { record: `_mcp-trust.${host}`, file: origin + FILE_PATH };
}

export const resolveTxtInDns: ResolveTxt = async (name, signal) => {
  // As everywhere in the index, names under localhost never reach a resolver.
  if (name.endsWith(".localhost")) return [];
  const resolver = new Resolver({ timeout: 2 * SECOND, tries: 2 });
  const cancel = (): void => resolver.cancel();
  signal.addEventListener("abort", cancel);
  const records = await resolver.resolveTxt(name).catch(() => []);
  signal.removeEventListener("abort", cancel);
  return records.map((pieces) => pieces.join(""));
};

async function linesOfFile(egress: EgressOptions, file: string, parent: AbortSignal): Promise<string[]> {
  const visit = new Visit(egress);
  const { signal, clear } = deadline(TIMEOUT_MS, parent);
  try {
    const response = await visit.request(new URL(file), { method: "GET", signal });
    // A redirect to another path may end at something that a visitor of the site wrote.
    const isTheFile = response.status === 200 && response.url.pathname === FILE_PATH;
    return isTheFile ? (await response.text(FILE_BYTES)).split(/[\r\n]+/) : [];
  } catch (error) {
    if (error instanceof EgressError) return [];
    throw error;
  } finally {
    clear();
    visit.close();
  }
}

/** Whose tokens to look for, and where a file may hold them. */
export interface Look {
  host: string;
  requests: OptOutRequest[];
  origins: string[];
}

/** Which of one host's requests have their token published: in DNS, or in the file at one of `origins`. */
export async function findProven(
  { resolveTxt, egress, signal }: OptOutContext,
  { host, requests, origins }: Look,
): Promise<OptOutRequest[]> {
  const among = (lines: string[]): OptOutRequest[] => {
    const published = new Set(lines.map((line) => line.trim().replace(/^"(.*)"$/, "$1")));
    return requests.filter(({ token }) => published.has(token));
  };
  const hasDns = !isIP(host.replace(/^\[|\]$/g, ""));
  let proven = hasDns ? among(await resolveTxt(proofPlaces({ host, origin: "" }).record, signal)) : [];
  for (const origin of origins) {
    if (proven.length > 0) break;
    const inFile = among(await linesOfFile(egress, proofPlaces({ host, origin }).file, signal));
    proven = inFile.filter((request) => request.origin === origin);
  }
  return proven;
}
