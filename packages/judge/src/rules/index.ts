import { duplicateToolNames } from "./duplicate-tool-names.ts";
import { instructionLikeToolText } from "./instruction-like-tool-text.ts";
import { malformedToolDefinitions } from "./malformed-tool-definitions.ts";
import { type Finding, LEVELS, type Rule, type Seen } from "./rule.ts";
import { toolDefinitionsUnstable } from "./tool-definitions-unstable.ts";
import { toolListIncomplete } from "./tool-list-incomplete.ts";
import { toolsReadableWithoutAuth } from "./tools-readable-without-auth.ts";
import { wireOddities } from "./wire-oddities.ts";

const RULES: readonly Rule[] = [
  instructionLikeToolText,
  toolDefinitionsUnstable,
  duplicateToolNames,
  malformedToolDefinitions,
  toolListIncomplete,
  toolsReadableWithoutAuth,
  ...wireOddities,
];

/** Worst first. Findings cost no points. */
export function findingsOf(seen: Seen): Finding[] {
  return RULES.flatMap(({ judge, ...rule }) => {
    const message = judge(seen);
    return message === null ? [] : [{ ...rule, message }];
  }).sort((a, b) => LEVELS.indexOf(a.level) - LEVELS.indexOf(b.level));
}
