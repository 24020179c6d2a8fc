import { ongoingOutages, readState, SAMPLE_SIZE } from "@mcp-trust/store";
import type { Site } from "../site.ts";
import { utc } from "./markup.ts";

async function readNotices({ db, settings }: Site): Promise<string[]> {
  const [[outage], imported] = await Promise.all([ongoingOutages(db), readState(db, "import")]);
  return [
    outage && `Our own network has been failing since ${utc(outage.since)}. No grade falls because of it.`,
    imported?.failure && "The registry could not be read at the last try, so the list may be behind.",
    settings.sampleOnly &&
      `With no contact address, only ${SAMPLE_SIZE} endpoints are probed. Set MCP_TRUST_CONTACT to probe them all.`,
  ].filter((notice) => typeof notice === "string");
}

/** What a reader should know about the index itself. An export shows it on thousands of pages. */
export function noticesOf(site: Site): Promise<string[]> {
  return site.isExport ? site.remember("notices", () => readNotices(site)) : readNotices(site);
}
