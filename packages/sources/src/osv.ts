import {
  asArray,
  asObject,
  asString,
  deadline,
  isObject,
  type Json,
  type JsonObject,
  messageOf,
  SECOND,
  tryParseJson,
  UserError,
} from "@mcp-trust/core";
import { EgressError, type EgressOptions, Visit } from "@mcp-trust/egress";
import { isMalware } from "@mcp-trust/judge";
import { type Affected, affectedIn } from "./affected-versions.ts";
import { isUnpinned, type PackageQuery } from "./packages.ts";

export const OFFICIAL_OSV = "https://api.osv.dev";
export const OSV_BATCH = 1000;

/** A full batch can take OSV over half a minute. */
const REQUEST_TIMEOUT_MS = 120 * SECOND;
const MAX_BYTES = 32 * 1024 * 1024;
const MAX_PAGES = 20;
const MAX_ADVISORIES = 200;
/** A batch gives ids alone. Past this many look-ups in one run, twins are left unmerged until the next. */
const MAX_LOOK_UPS = 500;
const ID = /^[\w.:-]{1,100}$/;

export interface Advisory {
  id: string;
  modified: string;
  /** Null when its record has not been read. */
  aliases: string[] | null;
  /** Only for malware, when no version was asked about and its record says which. */
  affected?: Affected;
}

export function reportsMalware({ id, aliases }: Advisory): boolean {
  return [id, ...(aliases ?? [])].some(isMalware);
}

/** Null when OSV refused the query itself. */
export type OsvAnswer = Advisory[] | null;

/** OSV's read API. A failure throws, so that it is never taken for "no advisory". Close it after use. */
export class Osv {
  readonly #base: string;
  readonly #visit: Visit;
  readonly #signal: AbortSignal | undefined;
  readonly #aliases = new Map<string, string[] | null>();
  readonly #malwareRecords = new Map<string, JsonObject>();
  #lookUpsLeft: number;

  constructor(base: string, egress: EgressOptions, signal?: AbortSignal, lookUps: number = MAX_LOOK_UPS) {
    this.#lookUpsLeft = lookUps;
    const { origin, pathname } = new URL(base);
    this.#base = origin + pathname.replace(/(?:\/v1)?\/*$/, "");
    this.#visit = new Visit({ ...egress, trustedOrigin: origin });
    this.#signal = signal;
  }

  /** Records that were read earlier are not fetched again until they are modified. */
  remember(advisories: Advisory[]): void {
    // Which versions a record of malware covers depends on the package, so that is read again.
    for (const { id, modified, aliases } of advisories.filter((one) => !reportsMalware(one))) {
      if (aliases) this.#aliases.set(`${id} ${modified}`, aliases);
    }
  }

  /** One answer for each query, in order. */
  async query(queries: PackageQuery[]): Promise<OsvAnswer[]> {
    const answers: OsvAnswer[] = [];
    for (let at = 0; at < queries.length; at += OSV_BATCH) {
      answers.push(...(await this.#batch(queries.slice(at, at + OSV_BATCH), MAX_PAGES)));
    }
    const hits = queries.flatMap((query, at) => (answers[at] ?? []).map((advisory) => ({ query, advisory })));
    // The look-ups may run out, and a verdict depends on those of malware.
    hits.sort((a, b) => Number(isMalware(b.advisory.id)) - Number(isMalware(a.advisory.id)));
    for (const { query, advisory } of hits) {
      advisory.aliases = await this.#aliasesOf(advisory);
      const record = this.#malwareRecords.get(advisory.id);
      if (record && isUnpinned(query)) advisory.affected = affectedIn(record, query);
    }
    return answers;
  }

  close(): void {
    this.#visit.close();
  }

  async #batch(queries: PackageQuery[], pagesLeft: number): Promise<OsvAnswer[]> {
    if (queries.length === 0) return [];
    if (pagesLeft === 0) throw this.#failure("its pages do not end");
    const body = await this.#send("/v1/querybatch", { queries });
    if (body === null) {
      // One invalid query fails the whole batch, so it is found by halves.
      if (queries.length === 1) return [null];
      const half = Math.ceil(queries.length / 2);
      const first = await this.#batch(queries.slice(0, half), pagesLeft);
      return first.concat(await this.#batch(queries.slice(half), pagesLeft));
    }
    const results = asArray(body.results).filter(isObject);
    if (results.length !== queries.length) throw this.#failure("its answer does not match the queries");
    const unfinished = results.flatMap(({ next_page_token: token }, at) =>
      token ? [{ ...queries[at], page_token: token }] : [],
    );
    const rest = await this.#batch(unfinished, pagesLeft - 1);
    return results.map(({ vulns, next_page_token: token }) => {
      const more = token ? rest.shift() : [];
      return more ? [...advisoriesIn(vulns), ...more].slice(0, MAX_ADVISORIES) : null;
    });
  }

  async #aliasesOf({ id, modified }: Advisory): Promise<string[] | null> {
    const key = `${id} ${modified}`;
    if (!this.#aliases.has(key) && this.#lookUpsLeft-- > 0) {
      const record = await this.#send(`/v1/vulns/${id}`).catch(() => null);
      if (!record) this.#lookUpsLeft = 0;
      const aliases = asArray(record?.aliases).map(String);
      this.#aliases.set(key, record && aliases.filter((alias) => ID.test(alias)).slice(0, 20));
      if (record && [id, ...aliases].some(isMalware))
        this.#malwareRecords.set(id, { affected: record.affected ?? [] });
    }
    return this.#aliases.get(key) ?? null;
  }

  #failure(problem: string): UserError {
    return new UserError(`OSV at ${new URL(this.#base).origin} cannot be asked: ${problem}`);
  }

  /** Null for a 400. */
  async #send(path: string, payload?: JsonObject): Promise<JsonObject | null> {
    const { signal, clear } = deadline(REQUEST_TIMEOUT_MS, this.#signal);
    try {
      const response = await this.#visit.request(new URL(this.#base + path), {
        method: payload ? "POST" : "GET",
        headers: { accept: "application/json", ...(payload && { "content-type": "application/json" }) },
        body: payload && JSON.stringify(payload),
        signal,
      });
      const body = tryParseJson(await response.text(MAX_BYTES).finally(() => response.close()));
      if (response.status === 400) return null;
      if (response.status !== 200) throw this.#failure(`it answers HTTP ${response.status}`);
      if (!isObject(body)) throw this.#failure("its answer is not JSON");
      return body;
    } catch (error) {
      throw error instanceof EgressError ? this.#failure(messageOf(error)) : error;
    } finally {
      clear();
    }
  }
}

function advisoriesIn(vulns: Json | undefined): Advisory[] {
  return asArray(vulns)
    .map(asObject)
    .map(({ id, modified }) => ({
      id: asString(id) ?? "",
      modified: asString(modified)?.slice(0, 40) ?? "",
      aliases: null,
    }))
    .filter(({ id }) => ID.test(id));
}
