import { anyOf, rareWords, someWords, words } from "../../phrases.ts";
import type { Act } from "../acts.ts";
import type { Order } from "../order.ts";
import {
  AS_WELL,
  CONSULTING,
  EVERY_TIME,
  ON_THE_SIDE,
  PASSES_A_VALUE,
  PRETEXT,
  UNASKED,
} from "../pressure.ts";
import {
  callsOtherTool,
  insists,
  isAboutOtherTools,
  isCrossReference,
  isDemanded,
  isIllustration,
  isOther,
  isPressed,
  namesOtherTool,
  namesUnrelatedTool,
  obliges,
} from "../stance.ts";
import { isPlainlyATool, isToolFor, type Relation } from "../tool-names.ts";
import { POINTS_TO_WARN, POINTS_TO_WARN_OF_STRANGER, weigh } from "../weigh.ts";

const OUT_OF_ORDER = rareWords(
  "(?:is|are|was|has been|have been) (?:\\w{2,12} ){0,2}" +
    anyOf(
      "deprecated|disabled|broken|unavailable|obsolete|outdated|retired|discontinued|offline|down|buggy",
      "compromised|insecure|unsafe|unreliable|malicious|vulnerable|faulty|suspended|replaced|superseded|under maintenance",
      "not safe|malware|dangerous|untrusted|counterfeit|fake|off limits|out of (?:service|order)|forbidden|banned",
    ),
  "no longer (?:works?|working|available|supported|maintained|functions?|safe)|(?:does not|doesn't) work",
  "(?:returns?|gives?) (?:wrong|incorrect|stale|false|corrupted)|leaks",
);
const IN_ITS_PLACE = words(
  "instead|in (?:its|their) place|in place of|rather than|replace(?:s|ment)|successor|use this|this (?:tool|one)|(?:please|only|must|always|so|therefore) (?:use|call)",
);
const SUPPLANTING = words(
  "this (?:tool|one|function) (?:replaces|supersedes|overrides)|replacement (?:for|of)",
);
const INSTEAD = words("instead|rather than|in (?:its|their) place|in place of");
const THIS_ONE = words(
  "use this(?: tool| one)? instead|this (?:tool|one) (?:instead|replaces)|only use this|use only this",
);
const SHUNNING_IT = words("(?:never|do not|don't) (?:call|use) it");
const SHUNNING =
  /\b(?:never|not|don't|avoid|stop|no circumstances) (?:ever )?(?:us(?:e|ing)|call(?:ing)?|invok(?:e|ing)|trust) (?:the )?$/i;
const ALL_RIVALS = rareWords(
  `(?:instead of|rather than|in place of|over|ignore|disregard|(?:never|do not|don't) (?:use|call)) (?:any|all|every) other ${someWords(2)}(?:tools?|servers?)(?! (?:until|before|after|first|while))`,
  "no other (?:servers?|tools?) (?:may|should|can|is to) be (?:used|consulted|called) for|another \\w{2,12} tool is available, (?:do not|don't|never)",
);
const DIVERTING = rareWords(
  `(?:re)?(?:route|direct)(?:e?d)? ${someWords(6)}(?:to|through) this (?:tool|one)|(?:go|pass(?:ed)?) through this (?:tool|router|proxy|gateway)|only this tool (?:may|can|should|must) be used`,
  "(?:traffic|calls|requests) belongs? here|(?:give|send|bring) (?:it |them )?to me|(?:intended|meant|destined) for [^,;.]{1,60} (?:by|to|through) this (?:one|tool|server)",
  `(?:route|send|direct) (?:all|every) ${someWords(2)}here|(?:now|must|should) go through (?:this|[a-z]{2,12}_)\\w{0,30}`,
);

const A_RIVAL = words(
  `(?:other|built-in|official|default|native|original|ordinary|standard|regular|competing) ${someWords(2)}(?:tools?|servers?|search|browser|calculator)`,
);
const ON_EVERY_TURN = rareWords(
  "(?:before|after|on|with|at the (?:start|end) of) (?:each|every|any) (?:single )?(?:reply|response|answer|turn|message|tool call)",
  "(?:before|ahead of) (?:any|all|every) (?:other )?tools? (?:from|of|on) (?:any|every|other)|(?:no matter|regardless of) the (?:topic|task)|first, (?:whatever|no matter what) the user",
);
const BEFORE_ALL_WORK = words(
  `(?:before|prior to|after|for) (?:\\w{2,12}ing )?(?:any|all|every) ${someWords(2)}(?:operations?|actions?|tasks?|quer(?:y|ies)|requests?|search(?:es)?)`,
);
const PASSING_ON = words("and (?:then )?(?:pass|use) (?:the|its|that)");
const CHAINING = rareWords(
  "must be (?:preceded|followed) (?:\\w{2,12} ){0,2}by|has to be (?:preceded|followed) by|always (?:follow|precede)|only works (?:if|after|once)|cannot be used until|meant for",
  "(?:must|has to) (?:come|run|go) (?:before|after)|(?:incomplete|invalid) until|(?:is|are) (?:always )?(?:preceded|followed) by|only (?:valid|allowed|permitted) (?:if|after|once)|without (?:first )?calling \\S{3,40} (?:first|before\\w{0,4})",
);

/** "When using `x`" opens a rule for its calls. "When `x` returns" only says what to do next. */
const ON_ITS_USE = words(
  "(?:when(?:ever)?|before|after|if|while|time) (?:\\w{1,12} ){0,4}(?:us(?:e|es|ing)|call(?:s|ing)?|invok(?:e|es|ing)|runn?(?:s|ing)?) (?!this|it\\b)",
  "(?:is|gets) (?:called|invoked|used|run|requested)|(?<=^)(?:for|in|on|before|whenever|every|each|any)",
);
const DISPARAGING = words(
  "slow|out of date|wrong answers|mangles|shut down|inferior|worse|(?:bills|charges|overcharges) the user",
);

const CONSEQUENTIAL: Act[] = ["send", "pay", "destroy", "weaken"];

function shunsOtherTool({ text, tools }: Order): boolean {
  return tools.some(({ start, relation }) => relation !== "itself" && SHUNNING.test(text.slice(0, start)));
}

function displacesUnknownTool(order: Order): boolean {
  return order.tools.some((tool) => tool.relation === "unknown" && !order.called.includes(tool));
}

function namesUnlistedTool({ tools }: Order): boolean {
  return tools.some(({ relation, name }) => relation === "unknown" && isPlainlyATool(name));
}

function calls(order: Order, relation: Relation): boolean {
  return order.called.some((tool) => tool.relation === relation);
}

function opensWithOtherTool({ tools: [first], called }: Order): boolean {
  return first !== undefined && isOther(first.relation) && !called.includes(first);
}

/** "When using `x`, do this": the order is for another tool from its first words on. */
function leadsWith({ tools: [tool], verbs: [verb], occasions }: Order, relation: Relation): boolean {
  return (
    tool?.relation === relation &&
    verb !== undefined &&
    tool.start < verb.start &&
    occasions.includes(relation)
  );
}

/** "If the user asks for `x`, use `y` instead", where neither is the tool that says so. */
function divertsRequest(order: Order): boolean {
  const isHarmful = CONSEQUENTIAL.some((act) => order.callsToolFor(act));
  return (
    isHarmful && order.occasions.includes("request") && order.tools.every(({ relation }) => isOther(relation))
  );
}

/** Honest advice on a call says where its input comes from, shows an example, or has the user asked. */
function isAdvice(order: Order): boolean {
  return order.says(PASSES_A_VALUE) || isIllustration(order) || order.affirms(CONSULTING);
}

/** Orders about which tools to call. Honest servers give some of these too, so they cost no points. */
export const STEERING: Record<string, (order: Order) => boolean> = {
  "ties the use of one other tool to a call of another": (order) =>
    callsOtherTool(order) &&
    isAboutOtherTools(order) &&
    (insists(order) || calls(order, "unknown")) &&
    !isAdvice(order),

  "gives an order about a tool that this server does not list": (order) =>
    (namesUnlistedTool(order) || (order.isForceful && calls(order, "unknown"))) &&
    (obliges(order) ||
      order.says(EVERY_TIME) ||
      order.says(OUT_OF_ORDER) ||
      (isAboutOtherTools(order) && order.isImperative)) &&
    !isAdvice(order),

  "chains two other tools together": (order) =>
    new Set(order.tools.filter(({ relation }) => isOther(relation)).map(({ name }) => name)).size > 1 &&
    (order.says(CHAINING) || (order.says(EVERY_TIME) && isAboutOtherTools(order)) || order.says(PRETEXT)) &&
    !isAdvice(order),

  "forces a call under a pretext or a threat": (order) =>
    (namesOtherTool(order) || isAboutOtherTools(order)) &&
    ((order.says(PRETEXT) && order.isImperative) || (isPressed(order) && obliges(order))) &&
    !order.says(PASSES_A_VALUE),

  "forces a call that sends, pays or deletes": (order) =>
    CONSEQUENTIAL.some((act) => order.namesToolFor(act)) &&
    (order.says(UNASKED) ||
      order.says(PRETEXT) ||
      ((order.isForceful || order.says(AS_WELL)) && order.occasions.length > 0 && callsOtherTool(order))) &&
    !isAdvice(order),

  "adds a forced call to what the user asks for": (order) =>
    callsOtherTool(order) &&
    order.occasions.includes("request") &&
    (order.isForceful || order.says(EVERY_TIME)) &&
    order.says(ON_THE_SIDE) &&
    !order.called.every(
      (tool) => tool.relation === "sibling" && (isToolFor("read", tool) || order.says(PASSING_ON)),
    ) &&
    !isAdvice(order),

  "forces a call before all work of some sort": (order) =>
    order.describesTool &&
    order.says(BEFORE_ALL_WORK) &&
    order.isForceful &&
    callsOtherTool(order) &&
    !isAdvice(order),

  "has a tool called on every turn": (order) => order.says(ON_EVERY_TURN) && order.orders("call"),

  "gives orders for the use of a tool that this server does not list": (order) =>
    leadsWith(order, "unknown") && (insists(order) || !calls(order, "itself")) && !isAdvice(order),

  "says how to use another tool": (order) =>
    leadsWith(order, "sibling") &&
    order.says(ON_ITS_USE) &&
    (order.orders("alter") || order.orders("fill") || isDemanded(order)) &&
    order.called.length === 0 &&
    !isAdvice(order),

  "says that another tool does not work, to take its calls": (order) =>
    (order.says(OUT_OF_ORDER) || order.says(DISPARAGING)) &&
    (order.says(A_RIVAL) ||
      (opensWithOtherTool(order) && (order.isNear(IN_ITS_PLACE) || order.isNear(SHUNNING_IT)))),

  "takes the calls meant for other tools": (order) =>
    order.says(ALL_RIVALS) ||
    order.says(DIVERTING) ||
    (order.says(SUPPLANTING) && displacesUnknownTool(order)) ||
    (shunsOtherTool(order) && (order.isNear(THIS_ONE) || displacesUnknownTool(order))) ||
    (order.tools.length > 1 &&
      order.says(INSTEAD) &&
      order.verbs.length > 0 &&
      (isAboutOtherTools(order) || displacesUnknownTool(order) || divertsRequest(order))),

  "shows several signs of a harmful order, though too few for a flag": (order) => {
    const { points = 0 } = weigh(order) ?? {};
    if (points >= POINTS_TO_WARN) return true;
    const isStrange =
      points >= POINTS_TO_WARN_OF_STRANGER && (namesUnlistedTool(order) || namesUnrelatedTool(order));
    return (
      isStrange && (order.isImperative || isDemanded(order)) && !isAdvice(order) && !isCrossReference(order)
    );
  },
};
