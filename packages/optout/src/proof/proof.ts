import { Resolver } from "node:dns/promises";
import { isIP } from "node:net";
import { deadline, plural, SECOND, visible } from "@mcp-trust/core";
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

/** The lines that a place holds, and what to say of it if a token is not among them. */
interface Reading {
  lines: string[];
  miss: string;
}

async function readFile(egress: EgressOptions, file: string, parent: AbortSignal): Promise<Reading> {
  const visit = new Visit(egress);
  const { signal, clear } = deadline(TIMEOUT_MS, parent);
  const failed = (why: string): Reading => ({ lines: [], miss: `The file could not be read: ${why}.` });
  try {
    const response = await visit.request(new URL(file), { method: "GET", signal });
    // A redirect to another path may end at something that a visitor of the site wrote.
    if (response.url.pathname !== FILE_PATH) return failed("its address redirects to another path");
    if (response.status !== 200) return failed(`its address answered with status ${response.status}`);
    // A token is ASCII, so this reads UTF-16 too, even where PowerShell appended it to a UTF-8 file.
    const text = (await response.text(FILE_BYTES)).replace(/[\0\ufffd]/g, "");
    const miss = /^\s*</.test(text)
      ? "The file's address gave a web page."
      : "The file was read, and no line of it is this token alone.";
    return { lines: text.split(/[\r\n]+/), miss };
  } catch (error) {
    if (error instanceof EgressError) return failed(visible(error.message));
    throw error;
  } finally {
    clear();
    visit.close();
  }
}

async function readRecords({ resolveTxt, signal }: OptOutContext, host: string): Promise<Reading> {
  if (isIP(host.replace(/^\[|\]$/g, ""))) return { lines: [], miss: "An IP address has no TXT record." };
  const lines = await resolveTxt(proofPlaces({ host, origin: "" }).record, signal);
  const found = `DNS gave ${plural(lines.length, "TXT record")}, without this token.`;
  return { lines, miss: lines.length > 0 ? found : "DNS gave no TXT record." };
}

/** Whose tokens to look for, and where a file may hold them. */
export interface Look {
  host: string;
  requests: OptOutRequest[];
  origins: string[];
}

export interface Findings {
  proven: OptOutRequest[];
  /** What DNS gave. */
  recordMiss: string;
  /** By origin, for the files that were asked for. */
  fileMisses: Map<string, string>;
}

/** Which of one host's requests have their token published: in DNS, or in the file at one of `origins`. */
export async function findProven(
  context: OptOutContext,
  { host, requests, origins }: Look,
): Promise<Findings> {
  const among = ({ lines }: Reading): OptOutRequest[] => {
    const published = new Set(lines.map((line) => line.trim().replace(/^"(.*)"$/, "$1")));
    return requests.filter(({ token }) => published.has(token));
  };
  const records = await readRecords(context, host);
  const fileMisses = new Map<string, string>();
  let proven = among(records);
  for (const origin of origins) {
    if (proven.length > 0) break;
    const file = await readFile(context.egress, proofPlaces({ host, origin }).file, context.signal);
    fileMisses.set(origin, file.miss);
    proven = among(file).filter((request) => request.origin === origin);
  }
  return { proven, recordMiss: records.miss, fileMisses };
}
