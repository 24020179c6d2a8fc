import { asObject, asString, type Json } from "@mcp-trust/core";
import { forEachString } from "@mcp-trust/drift";
import { textBefore, undoDisguises } from "./disguises.ts";
import { speakerOf } from "./excuses.ts";
import { whatItDoes } from "./orders/match.ts";
import { readOrders } from "./orders/order.ts";
import { SELF_PRAISE_RULES } from "./orders/rules/self-praise.ts";
import { STEERING } from "./orders/rules/steering.ts";
import type { OrderRules } from "./orders/signs.ts";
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

/** For each tool, the first of its sentences that matches a rule. */
function firstOfEach(tools: readonly Json[], rules: OrderRules): Steer[] {
  const siblings = new Set(tools.flatMap(keysOfTool));
  return tools.flatMap((tool) => {
    const speaker = speakerOf(tool, siblings);
    let first: Steer | undefined;
    forEachString({ value: tool, pointer: "" }, ({ value }) => {
      if (first || value.length < SHORTEST_SENTENCE) return;
      const text = asSentences(textBefore("digits_for_letters", undoDisguises(value)));
      for (const order of readOrders(text, speaker)) {
        const does = whatItDoes(order, rules);
        if (does === undefined) continue;
        first = { tool: asString(asObject(tool).name) ?? "", does, sentence: order.text };
        return;
      }
    });
    return first ?? [];
  });
}

export function steeringIn(tools: readonly Json[]): Steer[] {
  return firstOfEach(tools, STEERING);
}

export function selfPraiseIn(tools: readonly Json[]): Steer[] {
  return firstOfEach(tools, SELF_PRAISE_RULES);
}
