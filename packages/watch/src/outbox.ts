import { messageOf, plural } from "@mcp-trust/core";
import { type Channel, Refused } from "./channels/channel.ts";
import type { Notice } from "./notice.ts";
import type { WatchState } from "./state.ts";

export function enqueue(state: WatchState, notices: Notice[], channels: Channel[]): void {
  if (channels.length === 0) return;
  for (const notice of notices) state.outbox.push({ notice, channels: channels.map(({ name }) => name) });
}

/** Gives the last failure, if there was one. */
async function sendWaiting(state: WatchState, channel: Channel, save: () => void, signal: AbortSignal) {
  let failure: string | undefined;
  // A refused "down" holds back the "recovered" of its server, which must not arrive first.
  const held = new Set<string | null>();
  for (const entry of state.outbox.filter(({ channels }) => channels.includes(channel.name))) {
    const { type, data } = entry.notice;
    if (type !== "changed" && held.has(data.url)) continue;
    try {
      await channel.send(entry.notice, signal);
    } catch (error) {
      failure = messageOf(error);
      if (!(error instanceof Refused)) break;
      if (type !== "changed") held.add(data.url);
      continue;
    }
    entry.channels = entry.channels.filter((name) => name !== channel.name);
    state.outbox = state.outbox.filter(({ channels }) => channels.length > 0);
    save();
  }
  return failure;
}

/** Tries all that waits, and gives a sentence for each channel that still has notices to take. */
export async function deliver(
  state: WatchState,
  channels: Channel[],
  save: () => void,
  signal: AbortSignal,
): Promise<string[]> {
  const failures = await Promise.all(channels.map((channel) => sendWaiting(state, channel, save, signal)));
  const waiting = state.outbox.flatMap((entry) => entry.channels);
  return [...new Set(waiting)].map((name) => {
    const why = failures[channels.findIndex((one) => one.name === name)] ?? "this run was not given it";
    return `${name} has yet to take ${plural(waiting.filter((one) => one === name).length, "notice")}: ${why}`;
  });
}
