import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import {
  DAY,
  messageOf,
  parseDuration,
  pause,
  SECOND,
  UsageError,
  UserError,
  visible,
} from "@mcp-trust/core";
import { tryLock } from "@mcp-trust/store/lock";
import {
  type Channel,
  deliver,
  enqueue,
  followOwnOutage,
  headlineOf,
  linesOf,
  type Notice,
  readState,
  testNotice,
  type WatchState,
  writeState,
} from "@mcp-trust/watch";
import type { Settings } from "../../command-line/settings.ts";
import { notice as warn } from "../../formats/output.ts";
import { stopSignal, whenStopped } from "../../wiring/stop-signal.ts";
import type { PinFlags } from "../checker/baseline.ts";
import { floorOf } from "../checker/pinned-targets.ts";
import { type ChannelFlags, channelsOf, urlOption } from "./channels.ts";
import { lookAtIndex, lookAtServers, type Watching } from "./look.ts";

interface WatchFlags extends PinFlags, ChannelFlags {
  every: string;
  once?: boolean;
  state: string;
  failOn: string;
  index?: string;
  indexKey?: string;
  test?: boolean;
}

/** A state, and the ways to act on it. */
interface Run {
  state: WatchState;
  look(): Promise<Notice[]>;
  /** Saves the notices with the state that caused them, in one write. */
  record(notices: Notice[]): void;
  /** False when a notice still waits. */
  send(): Promise<boolean>;
}

const FIRST_RETRY_MS = 5 * SECOND;

async function sendTests(channels: Channel[], signal: AbortSignal): Promise<void> {
  if (channels.length === 0) throw new UsageError("--test needs --webhook, --slack or --mail-to");
  for (const channel of channels) {
    const failure = await channel.send(testNotice(), signal).then(() => null, messageOf);
    console.log(visible(`${channel.name}: ${failure === null ? "sent" : `failed, ${failure}`}`));
    if (failure !== null) process.exitCode = 1;
  }
}

/** Two runs on one state would each tell of the same change, and overwrite each other's outbox. */
async function lockState(path: string): Promise<() => void> {
  const folder = `${path}.lock`;
  const lock = await (async () => {
    mkdirSync(folder, { recursive: true });
    return tryLock(folder);
  })().catch((error: unknown) => {
    throw new UsageError(`the state cannot be kept in ${dirname(path)}: ${messageOf(error)}`);
  });
  if (!lock) throw new UserError(`another watch is using ${path}: stop it, or set --state`);
  lock.server.on("connection", (socket) => socket.destroy());
  return lock.release;
}

async function watchOnce({ look, record, send }: Run): Promise<void> {
  try {
    record(await look());
  } finally {
    // What waits is sent even when today's lock file or config cannot be read.
    if (!(await send())) process.exitCode = 1;
  }
}

async function keepWatching({ state, look, record, send }: Run, everyMs: number): Promise<never> {
  // A mistake in the command ends the first look. Later it is a file in mid-edit, and must not end the watch.
  const failed = (error: unknown): Notice[] => {
    warn(`The look failed: ${messageOf(error)}`);
    return followOwnOutage(state, messageOf(error));
  };
  for (let isFirst = true; ; isFirst = false) {
    const nextAt = performance.now() + everyMs;
    record(await (isFirst ? look() : look().catch(failed)));
    const leftMs = (): number => Math.max(0, nextAt - performance.now());
    for (let retryMs = FIRST_RETRY_MS; !(await send()) && retryMs < leftMs(); retryMs *= 2)
      await pause(retryMs);
    await pause(leftMs());
  }
}

function startRun(watching: Watching, flags: WatchFlags, channels: Channel[], signal: AbortSignal): Run {
  const index = flags.index === undefined ? null : urlOption("--index", flags.index);
  if (index && (flags.header || flags.configHeaders || flags.requireTools))
    throw new UsageError("with --index no server is asked, so the options for credentials have no effect");
  if (!index && flags.indexKey) throw new UsageError("--index-key needs --index");
  const state = readState(flags.state);
  const save = (): void => writeState(flags.state, state);
  return {
    state,
    look: () => (index ? lookAtIndex(state, watching, index) : lookAtServers(state, watching)),
    record(notices) {
      for (const one of notices)
        console.log([`${one.timestamp} ${headlineOf(one)}`, ...linesOf(one)].join("\n  "));
      enqueue(state, notices, channels);
      save();
    },
    async send() {
      const problems = await deliver(state, channels, save, signal);
      problems.forEach(warn);
      return problems.length === 0;
    },
  };
}

export async function watch(settings: Settings, inputs: string[], flags: WatchFlags): Promise<void> {
  const channels = channelsOf(settings, flags);
  const signal = stopSignal();
  if (flags.test) return sendTests(channels, signal);
  const everyMs = parseDuration(flags.every) ?? 0;
  if (everyMs < SECOND / 10 || everyMs > 7 * DAY)
    throw new UsageError(`--every must be a duration such as 15m or 6h, up to 7d, not "${flags.every}"`);
  const watching = { settings, inputs, flags, floor: floorOf(flags.failOn), everyMs, warn };
  if (channels.length === 0)
    warn("No --webhook, --slack or --mail-to is given, so notices are only printed.");

  const release = await lockState(flags.state);
  try {
    const run = startRun(watching, flags, channels, signal);
    // The state on disk is whole at every moment, so a stop need not wait for anything.
    await Promise.race([flags.once ? watchOnce(run) : keepWatching(run, everyMs), whenStopped(signal)]);
    if (flags.once) signal.throwIfAborted();
  } finally {
    release();
  }
}
