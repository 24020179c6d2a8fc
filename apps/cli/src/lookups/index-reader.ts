import {
  isObject,
  type JsonObject,
  likelySpellings,
  MAX_NESTING,
  nestsTooDeep,
  tryParseJson,
} from "@mcp-trust/core";
import { endpointIdOf } from "@mcp-trust/drift";
import { type IndexFiles, indexFiles } from "@mcp-trust/log/files";
import pLimit from "p-limit";
import { indexPlace } from "../command-line/index-place.ts";
import type { Settings } from "../command-line/settings.ts";
import { probeOptions } from "../wiring/probe-options.ts";
import { noteSpelling } from "./listed-spelling.ts";

/** A report holds tool lists a few levels down. */
const MAX_DEPTH = MAX_NESTING + 10;

/** Reads an index's JSON files, one at a time. It is sent the hash of a URL, never the URL. */
export class IndexReader {
  readonly #files: IndexFiles;
  readonly #inTurn = pLimit(1);
  /** Where its JSON files may be. The first one that is found settles it. */
  #folders: string[];
  /** After one failure it is not asked again, or each target would wait for its own timeout. */
  #failure: unknown;
  #hasEndpoints = false;

  constructor(index: string, settings: Settings) {
    const place = indexPlace(index);
    this.#files = indexFiles(place, probeOptions(settings));
    const isOrigin = typeof place !== "string" && place.pathname === "/";
    this.#folders = isOrigin ? ["trust/api/", "api/"] : ["api/", "trust/api/"];
  }

  async #find(path: string): Promise<JsonObject | null> {
    for (const folder of this.#folders) {
      const bytes = (await this.#files.read(folder + path))?.bytes;
      if (!bytes) continue;
      const found = tryParseJson(bytes.toString()) ?? null;
      if (!isObject(found) || nestsTooDeep(found, MAX_DEPTH))
        throw new Error(`its ${path} is not as an index writes it`);
      this.#folders = [folder];
      return found;
    }
    return null;
  }

  /** Null when there is no such file. That is believed only of something that is an index and holds endpoints. */
  #read(path: string): Promise<JsonObject | null> {
    return this.#inTurn(async () => {
      if (this.#failure) throw this.#failure;
      try {
        const found = await this.#find(path);
        this.#hasEndpoints ||= found !== null || Number((await this.#find("census.json"))?.endpoints) > 0;
        if (!this.#hasEndpoints) throw new Error("no index with endpoints answers there");
        return found;
      } catch (error) {
        this.#failure = error;
        throw error;
      }
    });
  }

  async report(url: string): Promise<JsonObject | null> {
    for (const spelling of likelySpellings(url)) {
      const report = await this.#read(`endpoints/${endpointIdOf(spelling)}.json`);
      if (!report) continue;
      noteSpelling(url, spelling);
      return report;
    }
    return null;
  }

  toolList(hash: string): Promise<JsonObject | null> {
    return this.#read(`tools/${hash}.json`);
  }

  close(): void {
    this.#files.close();
  }
}
