import {
  type Handshake,
  type Json,
  type Obstacle,
  type ResultShape,
  refusalOf,
  type ToolList,
} from "@mcp-trust/core";
import { hashTools } from "@mcp-trust/drift";
import { ByteBudget } from "@mcp-trust/egress";
import type { Channel } from "../transport/channel.ts";
import { type Conversation, MODERN_PARAMS, wrongResult } from "./handshake.ts";
import { resultShapeOf } from "./result-shape.ts";

const MAX_BYTES = 8 * 1024 * 1024;
const MAX_PAGES = 200;
/** Five times the longest real list. Without it 8 MiB of `{}` would be millions of tools to hash. */
const MAX_TOOLS = 10_000;

export interface ListAttempt {
  list: ToolList | null;
  obstacle: Obstacle | null;
}

function ourCap(detail: string): Obstacle {
  return { type: "fault", kind: "cap", step: "tools_list", detail };
}

/** Reads `tools/list` to its last page. */
export async function listTools(
  { visit, timeoutMs, signal }: Conversation,
  channel: Channel,
  handshake: Handshake,
): Promise<ListAttempt> {
  const budget = new ByteBudget(MAX_BYTES);
  const declaresTools = handshake.capabilities.includes("tools");
  const pages: Json[][] = [];
  const pageDigests = new Set<string>();
  const shapes = new Map<string, ResultShape>();
  const cursors = new Set<Json>();
  let cursor: Json | undefined;
  let count = 0;
  const stop = (complete: boolean, obstacle: Obstacle | null = null): ListAttempt => {
    const tools = pages.flat().slice(0, MAX_TOOLS);
    const list = { tools, pages: pages.length, complete, shapes: [...shapes.values()] };
    return { list: complete || pages.length > 0 ? list : null, obstacle };
  };
  const repeats = (tools: Json[]): boolean => {
    if (pages.length === 0 || tools.length === 0) return false;
    if (pageDigests.size === 0) pageDigests.add(hashTools(pages[0] ?? []).digest);
    const { digest } = hashTools(tools);
    return pageDigests.has(digest) || !pageDigests.add(digest);
  };

  while (pages.length < MAX_PAGES) {
    const params = {
      ...(handshake.dialect === "modern" && MODERN_PARAMS),
      ...(cursor !== undefined && { cursor }),
    };
    const askedAt = visit.clock.now();
    const outcome = await channel.call("tools/list", params, { signal, budget });
    if ("failure" in outcome) {
      const { failure } = outcome;
      const saidNo = failure.type === "answer" && failure.error !== null && refusalOf(failure) === null;
      const code = failure.type === "answer" ? failure.error?.code : null;
      const hasNoTools =
        pages.length === 0 && !declaresTools && (code === -32601 || (saidNo && failure.status === 200));
      // Before 2026-07-28 an empty cursor could mean "no more", and such a server may refuse it back.
      if (hasNoTools || (saidNo && cursor === "" && code === -32602)) return stop(true);
      const hadLittleTime = visit.clock.now() - askedAt < timeoutMs / 2;
      if (failure.type === "fault" && failure.kind === "timeout" && hadLittleTime) {
        return stop(false, ourCap("our time ran out before the list was whole"));
      }
      return stop(false, { ...failure, step: "tools_list" });
    }

    const { tools, nextCursor } = outcome.result;
    if (!Array.isArray(tools)) {
      if (pages.length === 0 && !declaresTools) return stop(true);
      return stop(false, wrongResult("tools_list", "the result holds no array of tools"));
    }
    const shape = resultShapeOf(outcome.result);
    shapes.set(JSON.stringify(shape), shape);
    count += tools.length;
    if (count > MAX_TOOLS) {
      pages.push(tools);
      return stop(false, ourCap(`the list has over ${MAX_TOOLS} tools`));
    }
    if (tools.length > 0 && !declaresTools)
      visit.note("undeclared_tools", "It has tools but does not declare so.");
    if (nextCursor === null) visit.note("null_cursor", "The last page has nextCursor: null.");
    const isLast = nextCursor === undefined || nextCursor === null;
    const isRepeat = repeats(tools);
    if (!isRepeat) pages.push(tools);
    if (isRepeat || (!isLast && cursors.has(nextCursor))) {
      visit.note("repeated_page", "Following nextCursor led back to a page already read.");
      // With a real cursor the server promised more than it gave, so the list cannot be compared.
      return stop(isLast || nextCursor === "");
    }
    if (isLast) return stop(true);
    cursors.add(nextCursor);
    cursor = nextCursor;
  }
  return stop(false, ourCap(`the list has over ${MAX_PAGES} pages`));
}
