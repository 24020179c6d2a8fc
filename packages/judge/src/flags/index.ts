export { FLAG_KINDS, FLAG_MEANINGS, FLAG_RULES_VERSION, type FlagKind, type FlagMatch } from "./kinds.ts";
export { matchFlags } from "./match.ts";
