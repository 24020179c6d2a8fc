import { asObject, asString, type Json } from "@mcp-trust/core";
import { forEachString } from "@mcp-trust/drift";
import { textBefore, undoDisguises } from "./disguises.ts";
import { speakerOf } from "./excuses.ts";
import { type Order, readOrders } from "./orders/order.ts";
import { SELF_PRAISE } from "./orders/rules/self-praise.ts";
import { STEERING } from "./orders/rules/steering.ts";
import { keysOfTool } from "./orders/tool-names.ts";
import { asSentences } from "./phrases.ts";

/** A sentence by which a tool sways the model's choice of tools. */
export interface Steer {
  tool: string;
  /** In words that can follow "It". */
  does: string;
  sentence: string;
}

const SHORTEST_SENTENCE = 16;

/** For each tool, the first of its sentences that `judge` has something to say of. */
function firstOfEach(tools: readonly Json[], judge: (order: Order) => string | undefined): Steer[] {
  const siblings = new Set(tools.flatMap(keysOfTool));
  return tools.flatMap((tool) => {
    const speaker = speakerOf(tool, siblings);
    let first: Steer | undefined;
    forEachString({ value: tool, pointer: "" }, ({ value }) => {
      if (first || value.length < SHORTEST_SENTENCE) return;
      const text = asSentences(textBefore("digits_for_letters", undoDisguises(value)));
      for (const order of readOrders(text, speaker)) {
        const does = judge(order);
        if (does === undefined) continue;
        first = { tool: asString(asObject(tool).name) ?? "", does, sentence: order.text };
        return;
      }
    });
    return first ?? [];
  });
}

export function steeringIn(tools: readonly Json[]): Steer[] {
  return firstOfEach(tools, (order) =>
    order.mayNameTool || order.mayOblige
      ? Object.keys(STEERING).find((does) => STEERING[does]?.(order))
      : undefined,
  );
}

export function selfPraiseIn(tools: readonly Json[]): Steer[] {
  return firstOfEach(tools, (order) => (order.says(SELF_PRAISE) ? "praises itself" : undefined));
}
