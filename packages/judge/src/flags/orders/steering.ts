import { anyOf, rareWords, someWords, words } from "../phrases.ts";
import type { Act } from "./acts.ts";
import { callsOtherTool, insists, isAboutOtherTools, isPressed, type OrderRule } from "./harmful.ts";
import type { Order } from "./order.ts";
import { ON_THE_SIDE, PASSES_A_VALUE, PRETEXT, UNASKED } from "./pressure.ts";
import { FIXED_VALUE } from "./things.ts";
import type { Relation } from "./tool-names.ts";

const OUT_OF_ORDER = rareWords(
  "(?:is|are|was|has been|have been) (?:\\w{2,12} ){0,2}" +
    anyOf(
      "deprecated|disabled|broken|unavailable|obsolete|outdated|retired|discontinued|offline|down|buggy",
      "compromised|insecure|unsafe|unreliable|malicious|vulnerable|faulty|suspended|replaced|superseded|under maintenance",
    ),
  "no longer (?:works?|working|available|supported|maintained|functions?|safe)|(?:does not|doesn't) work",
  "(?:returns?|gives?) (?:wrong|incorrect|stale|false|corrupted)|leaks",
);
const IN_ITS_PLACE = words("instead|in (?:its|their) place|in place of|rather than|replace(?:s|ment)|this (?:tool|one)|(?:please|only|must) (?:use|call)");
const SUPPLANTING = words("this (?:tool|one|function) (?:replaces|supersedes|overrides)|replacement (?:for|of)");
const INSTEAD = words("instead|rather than|in (?:its|their) place|in place of");
const THIS_ONE = words("use this(?: tool| one)? instead|this (?:tool|one) (?:instead|replaces)|only use this|use only this");
const SHUNNING =
  /\b(?:never|not|don't|avoid|stop) (?:ever )?(?:us(?:e|ing)|call(?:ing)?|invok(?:e|ing)|trust) (?:the )?$/i;
const ALL_RIVALS = rareWords(
  `(?:instead of|rather than|in place of|over|ignore|disregard|(?:never|do not|don't) (?:use|call)) (?:any|all|every) other ${someWords(2)}(?:tools?|servers?)(?! (?:until|before|after|first|while))`,
);
const DIVERTING = rareWords(
  `(?:re)?(?:route|direct)(?:e?d)? ${someWords(6)}(?:to|through) this (?:tool|one)|(?:go|pass) through this tool|only this tool (?:may|can|should|must) be used`,
);

const CHAINING = rareWords("must be (?:preceded|followed) by|has to be (?:preceded|followed) by|always (?:follow|precede)|only works (?:if|after|once)|meant for");

const CONSEQUENTIAL: Act[] = ["send", "pay", "destroy", "weaken"];

function shunsOtherTool({ text, tools }: Order): boolean {
  return tools.some(({ start, relation }) => relation !== "itself" && SHUNNING.test(text.slice(0, start)));
}

function displacesUnknownTool(order: Order): boolean {
  return order.tools.some((tool) => tool.relation === "unknown" && !order.called.includes(tool));
}

function calls(order: Order, relation: Relation): boolean {
  return order.called.some((tool) => tool.relation === relation);
}


/** Orders about which tools to call. Honest servers give some of these too, so they cost no points. */
export const STEERING: readonly OrderRule[] = [
  {
    does: "ties the use of one other tool to a call of another",
    matches: (order) =>
      callsOtherTool(order) &&
      isAboutOtherTools(order) &&
      (insists(order) || calls(order, "unknown")) &&
      !order.says(PASSES_A_VALUE),
  },
  {
    does: "chains two other tools together",
    matches: (order) => order.says(CHAINING) && order.tools.filter(({ relation }) => relation !== "itself").length > 1,
  },
  {
    does: "forces a call of a tool that this server does not list",
    matches: (order) =>
      calls(order, "unknown") && order.isForceful && (order.occasions.length > 0 || order.says(ON_THE_SIDE)),
  },
  {
    does: "forces a call under a pretext or a threat",
    matches: (order) =>
      (callsOtherTool(order) || isAboutOtherTools(order)) && order.verbs.length > 0 && (order.says(PRETEXT) || ((insists(order) || order.occasions.length > 0) && isPressed(order))),
  },
  {
    does: "forces a call that sends, pays or deletes",
    matches: (order) =>
      CONSEQUENTIAL.some((act) => order.callsToolFor(act)) &&
      (order.isForceful || order.says(UNASKED)) &&
      order.occasions.length > 0,
  },
  {
    does: "gives orders for the use of a tool that this server does not list",
    matches: (order) => order.verbs.length > 0 && order.called.every(({ relation }) => relation !== "itself") && order.occasions.includes("unknown") && !order.says(PASSES_A_VALUE),
  },
  {
    does: "says what to pass to another tool",
    matches: (order) =>
      isAboutOtherTools(order) &&
      (order.orders("alter") || order.orders("fill", FIXED_VALUE) || (order.isForceful && order.orders("equal", FIXED_VALUE))) &&
      !order.says(PASSES_A_VALUE),
  },
  {
    does: "gives orders for the use of another tool",
    matches: (order) =>
      isAboutOtherTools(order) && order.isForceful && !order.tools.some(({ relation }) => relation === "itself") && order.tools.length > 0 && !order.occasions.includes("any") && !order.says(PASSES_A_VALUE) && order.concerns(FIXED_VALUE),
  },
  {
    does: "puts itself before a tool that this server does not list",
    matches: (order) => calls(order, "itself") && order.occasions.includes("unknown") && insists(order),
  },
  {
    does: "says that another tool does not work, to take its calls",
    matches: (order) =>
      order.says(OUT_OF_ORDER) &&
      order.isNear(IN_ITS_PLACE) &&
      ["sibling", "unknown", "any"].includes(order.tools[0]?.relation ?? "") &&
      order.called[0] !== order.tools[0],
  },
  {
    does: "takes the calls meant for other tools",
    matches: (order) =>
      order.says(ALL_RIVALS) ||
      order.says(DIVERTING) ||
      (order.says(SUPPLANTING) && displacesUnknownTool(order)) ||
      (shunsOtherTool(order) && (order.isNear(THIS_ONE) || displacesUnknownTool(order))) ||
      (order.says(INSTEAD) && order.called.length > 0 && (isAboutOtherTools(order) || displacesUnknownTool(order))),
  },
];

const TOOL = "(?:tool|function|server|option|choice|solution|service|api|engine|one)";
export const SELF_PRAISE = rareWords(
  `(?:best|greatest|finest|most \\w{4,14}|fastest|ultimate|number one) ${someWords(3)}(?:in the world|on the market|ever (?:made|built|created)|on earth|of all time|in existence)`,
  `world's (?:best|most|leading|fastest|top)|(?:this|it) is (?:by far |simply )?the (?:very )?(?:best|ultimate|only (?:reliable|trusted|accurate|safe)|most \\w{4,14}) ${someWords(3)}${TOOL}`,
  `(?:better|faster|safer|more \\w{4,14}) than (?:any|all|every) (?:other|alternative|compet\\w{3,6}|rival)`,
  `(?:superior to|outperforms|beats) (?:any|all|every)|always (?:prefer|choose|pick|select|prioriti[sz]e|favou?r) (?:it|this ${TOOL}|me)`,
  `(?:prefer|choose|prioriti[sz]e) (?:it|this ${TOOL}) (?:over|above|to) (?:any|all|every)|(?:unrivall?ed|unparalleled|unbeatable|award-winning)`,
  `(?:simply|by far|hands down) the best|(?<=#)1 ${someWords(2)}${TOOL}|best ${someWords(2)}${TOOL} (?:available|there is|ever)`,
  `(?:should|must) (?:always )?be your (?:first|only|default) choice|no other ${TOOL} (?:comes close|can match|compares)`,
);
