import { posix } from "node:path";
import { HOUR, type JsonObject } from "@mcp-trust/core";
import { formDigest, SIGHTS_PAGE } from "../entry.ts";
import { isLoggedEvent, isLoggedSight, uncut } from "./event-proof.ts";
import type { FoundLog } from "./files.ts";
import { Mismatch } from "./mismatch.ts";
import { eventShape, ownFileOf, type PublishedEvent, pageShape, parsed, sightShape } from "./published.ts";
import type { SignedTree } from "./signed-tree.ts";
import { type LogState, marksOf, type PageSummary, rangesOf } from "./state.ts";

/** `changes` carries every event, and the other feeds those of some kinds. */
const FEED_OF_KIND = new Map([
  ["tools", "drift"],
  ["metadata", "drift"],
  ["instructions", "drift"],
  ["a2a", "a2a-drift"],
]);
const FEEDS = ["changes", ...new Set(FEED_OF_KIND.values())];
const SIGHTS = "sights";
const LONGEST_PENDING_MS = HOUR;

/** Where the last run ended. */
export interface Known extends Pick<LogState, "eventIds" | "pages"> {
  size: number;
}

function altered(what: string, path: string): Mismatch {
  return new Mismatch("altered_event", `${what} in ${path} is not what the log holds`);
}

function isWithin(id: number, range: Known["eventIds"]): boolean {
  return range !== null && id >= range[0] && id <= range[1];
}

/** One pass over what an index publishes, which sets each event and first sight against its entry. */
export class Audit {
  readonly pages: LogState["pages"] = {};
  eventIds: Known["eventIds"];
  /** The ids of the events that this pass read, by what it found. */
  readonly events = {
    proven: new Set<number>(),
    pending: new Set<number>(),
    late: new Set<number>(),
    withoutDiff: new Set<number>(),
    redated: new Set<number>(),
  };
  readonly #overdue = new Set<number>();
  readonly #log: FoundLog;
  readonly #tree: SignedTree;
  readonly #known: Known;
  readonly #proven: Set<string>;
  readonly #readsOwnFiles: boolean;

  constructor(log: FoundLog, tree: SignedTree, known: Known, readsOwnFiles: boolean) {
    this.#log = log;
    this.#tree = tree;
    this.#known = known;
    this.#readsOwnFiles = readsOwnFiles;
    this.eventIds = known.eventIds;
    this.#proven = new Set(Object.values(known.pages).flatMap(({ proven }) => proven));
  }

  /** False when its own file has gone, as it does if a host opts out while we read. */
  async #prove(json: JsonObject, event: PublishedEvent, position: number, path: string): Promise<boolean> {
    const { id, abridged, omitted } = event;
    const entry = await this.#tree.entryAt(position);
    const isCut = abridged || Object.keys(omitted).length > 0;
    const file = isCut || this.#readsOwnFiles ? await ownFileOf(this.#log, id) : null;
    // A slim export has no file for an event that its feeds give whole.
    const own = file ?? (isCut ? null : json);
    const whole = own && uncut(json, own);
    if (file && !isLoggedEvent(file, entry)) throw altered(`event ${id}`, `api/events/${id}.json`);
    if (own && !(whole && isLoggedEvent(whole, entry))) throw altered(`event ${id}`, path);
    return own !== null;
  }

  #count(json: JsonObject, { id, correctedFrom, seal }: PublishedEvent): void {
    const [first, last] = this.eventIds ?? [id, id];
    if (!seal?.late) this.eventIds = [Math.min(first, id), Math.max(last, id)];
    else if (seal.entry >= this.#known.size) this.events.late.add(id);
    this.events.proven.add(id);
    if (json.changes === null) this.events.withoutDiff.add(id);
    if (correctedFrom) this.events.redated.add(id);
  }

  /** Gives its entry once it is proven, and null while it cannot be. */
  async checkEvent(json: JsonObject, path: string, writtenAt?: string): Promise<number | null> {
    const event = eventShape.safeParse(json).data;
    if (!event) throw altered("an event", path);
    const { id, at, seal } = event;
    if (!seal || seal.entry >= this.#tree.size) {
      this.events.pending.add(id);
      if (writtenAt && (!seal || Date.parse(writtenAt) - Date.parse(at) > LONGEST_PENDING_MS))
        this.#overdue.add(id);
      return null;
    }
    if (this.#proven.has(fingerprintOf(json))) return seal.entry;
    if (seal.entry >= this.#known.size && isWithin(id, this.#known.eventIds))
      throw new Mismatch("altered_event", `event ${id} was logged again, after later events had been signed`);
    if (!(await this.#prove(json, event, seal.entry, path))) return null;
    this.#count(json, event);
    return seal.entry;
  }

  async #checkSight(json: JsonObject, path: string): Promise<number | null> {
    const seal = sightShape.safeParse(json).data?.seal;
    if (!seal) throw altered("a first sight", path);
    if (seal.entry >= this.#tree.size) return null;
    const isProven =
      this.#proven.has(fingerprintOf(json)) ||
      isLoggedSight(json, seal, await this.#tree.entryAt(seal.entry));
    if (!isProven) throw altered(`the first sight with entry ${seal.entry}`, path);
    return seal.entry;
  }

  async #summarise(path: string, feed: string, bytes: Buffer, tag: string | null): Promise<PageSummary> {
    const { generatedAt, logSize, older = null, events = [], sights = [] } = parsed(pageShape, path, bytes);
    const summary: PageSummary = { tag, logSize, older, entries: {}, proven: [] };
    const positions: Record<string, number[]> = {};
    for (const json of feed === SIGHTS ? sights : events) {
      const position = await (feed === SIGHTS
        ? this.#checkSight(json, path)
        : this.checkEvent(json, path, generatedAt));
      if (position === null) {
        summary.tag = null;
        continue;
      }
      const owner = feed === "changes" ? (FEED_OF_KIND.get(String(json.kind)) ?? feed) : feed;
      positions[owner] ??= [];
      positions[owner].push(position);
      if (logSize !== undefined) summary.proven.push(fingerprintOf(json));
    }
    for (const [owner, some] of Object.entries(positions)) summary.entries[owner] = rangesOf(some);
    for (const fingerprint of summary.proven) this.#proven.add(fingerprint);
    return summary;
  }

  async #readPage(path: string, feed: string): Promise<PageSummary> {
    const known = this.#known.pages[path];
    const file = await this.#log.read(path, known?.tag);
    const summary = file?.bytes ? await this.#summarise(path, feed, file.bytes, file.tag) : file && known;
    if (!summary) throw new Error(`${path} is missing`);
    this.pages[path] = summary;
    return summary;
  }

  /** Follows the links that a consumer follows. Each must lead to an earlier page of the same feed. */
  async #readFeed(feed: string): Promise<void> {
    for (let path = `api/${feed}.json`, number = Infinity; ; ) {
      const { older } = await this.#readPage(path, feed);
      if (older === null) return;
      const linked = posix.join(posix.dirname(path), older);
      const earlier = Number(new RegExp(`^api/${feed}/(\\d+)\\.json$`).exec(linked)?.[1]);
      if (!(earlier < number)) throw new Error(`${path} links to no earlier page of its feed`);
      [path, number] = [linked, earlier];
    }
  }

  async readAll(): Promise<void> {
    for (const feed of FEEDS) await this.#readFeed(feed);
    for (let page = 1; (page - 1) * SIGHTS_PAGE < this.#tree.size; page++)
      await this.#readPage(`api/${SIGHTS}/${page}.json`, SIGHTS);
    // Events are logged in the order of their ids, so one between two signed ones cannot be waiting.
    const skipped = [...this.events.pending].find((id) => isWithin(id, this.eventIds));
    if (skipped !== undefined)
      throw new Mismatch("altered_event", `event ${skipped} is not in the log, though later events are`);
    const [overdue] = this.#overdue;
    if (overdue !== undefined) throw new Error(`event ${overdue} should have been signed by now, and is not`);
  }

  /** Up to here, every page knew of every entry. A page may be older than the checkpoint. */
  get horizon(): number {
    return Math.min(this.#tree.size, ...Object.values(this.pages).flatMap(({ logSize }) => logSize ?? []));
  }

  /** The entries below the horizon whose first sight is not published, or whose event a feed lacks. */
  erased(): number[] {
    const { horizon } = this;
    const marks = (feed: string, owner: string): Uint8Array => {
      const pages = Object.entries(this.pages).filter(([path]) => path.split(/[/.]/)[1] === feed);
      const runs = pages.flatMap(([, { entries }]) => entries[owner] ?? []);
      return marksOf(runs, horizon);
    };
    const ways = [
      [marks(SIGHTS, SIGHTS)],
      ...FEEDS.map((feed) => [marks("changes", feed), marks(feed, feed)]),
    ];
    const erased: number[] = [];
    for (let at = 0; at < horizon; at++)
      if (!ways.some((places) => places.every((place) => place[at]))) erased.push(at);
    return erased;
  }
}

function fingerprintOf(json: JsonObject): string {
  return formDigest(json).slice(0, 32);
}
