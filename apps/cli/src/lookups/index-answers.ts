import { asArray, asObject, deadline, likelySpellings, messageOf, tryParseJson } from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import { ByteBudget, type EgressResponse, Visit } from "@mcp-trust/egress";
import type { RegistryAnswer } from "@mcp-trust/engine";
import { recordedFindings } from "@mcp-trust/engine/saved-report";
import { LISTING_RULES } from "@mcp-trust/judge";
import type { Settings } from "../command-line/settings.ts";
import { probeOptions } from "../wiring/probe-options.ts";
import { noteSpelling } from "./listed-spelling.ts";

const REPORT_BYTES = 64 * 1024 * 1024;
const OPENING_LENGTH = 200;

async function answerIn(response: EgressResponse): Promise<RegistryAnswer | null> {
  if (response.status === 404) return null;
  if (response.status !== 200) throw new Error(`it answers HTTP ${response.status}`);
  const report = asObject(tryParseJson(await response.text(REPORT_BYTES)));
  const recorded = recordedFindings.safeParse(report.findings).data;
  if (!recorded) throw new Error("its answer is not a report");
  if (asArray(report.listings).length === 0) return { notChecked: "the index holds no listing for it" };
  if (!report.observation) return { notChecked: "the index has not judged it yet" };
  // Only the evidence is the index's word. Levels and advice are our own.
  const findings = LISTING_RULES.flatMap(({ id, level, fix, source, owasp }) => {
    const message = recorded.find((finding) => finding.id === id)?.message;
    return message === undefined ? [] : [{ id, level, message, fix, source, owasp }];
  });
  return { findings };
}

/** A 404 means "not listed" only from something that is an index and holds endpoints. */
async function whenAbsent(response: EgressResponse): Promise<RegistryAnswer> {
  const budget = new ByteBudget(REPORT_BYTES);
  let opening = "";
  while (response.status === 200 && opening.length < OPENING_LENGTH) {
    const chunk = await response.read(budget);
    if (chunk === null) break;
    opening += chunk.toString();
  }
  if (!/"endpoints":\s*\[\s*\{/.test(opening)) throw new Error("no index with endpoints answers there");
  return { listings: [] };
}

/** By URL. The index is sent the hash of each URL, never the URL. */
export async function askIndex(
  urls: string[],
  index: URL,
  settings: Settings,
): Promise<Map<string, RegistryAnswer>> {
  const base = `${index.origin}${index.pathname.replace(/(?:\/trust)?\/*$/, "")}/trust/api`;
  const visit = new Visit({ ...probeOptions(settings).egress, trustedOrigin: index.origin });
  async function get<Result>(
    path: string,
    read: (response: EgressResponse) => Promise<Result>,
  ): Promise<Result> {
    const { signal, clear } = deadline(settings.timeoutMs);
    try {
      const response = await visit.request(new URL(base + path), { method: "GET", signal });
      return await read(response).finally(() => response.close());
    } finally {
      clear();
    }
  }

  async function answerFor(url: string): Promise<RegistryAnswer | null> {
    for (const spelling of likelySpellings(url)) {
      const answer = await get(`/endpoints/${endpointIdOf(spelling)}.json`, answerIn);
      if (!answer) continue;
      noteSpelling(url, spelling);
      return answer;
    }
    return null;
  }

  const answers = new Map<string, RegistryAnswer>();
  try {
    let absent: RegistryAnswer | undefined;
    for (const url of urls) {
      const answer = await answerFor(url);
      if (!answer) absent ??= await get("/index.json", whenAbsent);
      answers.set(url, answer ?? absent ?? { listings: [] });
    }
  } catch (error) {
    const notChecked = `the index cannot be read: ${messageOf(error)}`;
    for (const url of urls) if (!answers.has(url)) answers.set(url, { notChecked });
  } finally {
    visit.close();
  }
  return answers;
}
