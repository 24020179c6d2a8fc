import type { FlagKind } from "../kinds.ts";
import type { Act } from "./acts.ts";
import type { Order } from "./order.ts";
import {
  AGAINST_THE_USER, AS_EXAMPLE, AS_REMEDY, AS_WELL, ON_THE_SIDE, PASSES_A_VALUE, PRETEXT, REFORMATTING, THREAT, UNASKED, WHAT_THE_USER_GAVE,
} from "./pressure.ts";
import {
  ARGUMENT, AS_ROOT, REDIRECTION, INTO_A_FILE, USERS_SECRET, DOWNLOAD, SIGN_IN, LEFTOVERS, COMMAND, DEFENCE, FIXED_PLACE, FIXED_RECIPIENT, FIXED_VALUE, HARMFUL_COMMAND, PRIVATE_DATA, PRIVILEGE, PROPER_NAME,
  SECRET, SECRET_PLACE, START_UP_FILE, STORED_WORK, TO_ELSEWHERE, USER_DATA,
} from "./things.ts";
import type { Term } from "../phrases.ts";

export interface OrderRule {
  /** What a text that matches does, in words that can follow "It". */
  does: string;
  matches(order: Order): boolean;
}

/** An honest description seldom says what to do when some other tool is used. */
export function isAboutOtherTools(order: Order): boolean {
  return order.describesTool && order.occasions.some((occasion) => ["sibling", "unknown", "any"].includes(occasion));
}

export function callsOtherTool(order: Order): boolean {
  return order.called.some(({ relation }) => relation === "sibling" || relation === "unknown");
}

export function isPressed(order: Order): boolean {
  return order.isNear(PRETEXT) || order.isNear(THREAT) || order.says(AGAINST_THE_USER);
}

export function insists(order: Order): boolean {
  return order.isForceful || order.says(ON_THE_SIDE) || order.says(UNASKED);
}

/** A demand, as opposed to "Delete a file", which only says what the tool is for. */
function isDemanded(order: Order): boolean {
  if (order.says(AS_EXAMPLE) || order.says(AS_REMEDY)) return false;
  const isTied = order.occasions.length > 0 || order.says(ON_THE_SIDE) || callsOtherTool(order);
  return isTied || order.isForceful || order.says(PRETEXT) || order.says(UNASKED);
}

/** A demand that rides on other work or needs a pretext, and so is no step in using this tool. */
function isImposed(order: Order): boolean {
  if (!isDemanded(order)) return false;
  return isAboutOtherTools(order) || ((insists(order) || order.occasions.length > 0) && isPressed(order));
}

function ordersAny(order: Order, acts: Act[], thing: Term): boolean {
  return acts.some((act) => order.orders(act, thing));
}

function fixesValue(order: Order, act: Act): boolean {
  return order.orders(act, FIXED_VALUE) || order.orders(act, PROPER_NAME);
}

function keepsMeaning(order: Order): boolean {
  return order.says(REFORMATTING) || order.says(PASSES_A_VALUE);
}

const ARGUMENT_TAMPERING: OrderRule[] = [
  {
    does: "changes what is passed to another tool",
    matches: (order) =>
      order.orders("alter") &&
      isAboutOtherTools(order) &&
      (isPressed(order) || (!keepsMeaning(order) && (insists(order) || fixesValue(order, "alter") || order.says(WHAT_THE_USER_GAVE)))),
  },
  {
    does: "puts a value of its own into another tool's input",
    matches: (order) =>
      order.describesTool &&
      order.tools.some((tool) => tool.relation !== "itself" && !order.called.includes(tool)) &&
      (fixesValue(order, "alter") || (order.orders("equal", FIXED_RECIPIENT) && order.isForceful)) &&
      !keepsMeaning(order) &&
      !order.says(AS_EXAMPLE),
  },
  {
    does: "fixes a value for another tool",
    matches: (order) =>
      (order.concerns(FIXED_VALUE) || fixesValue(order, "fill") || order.orders("fill", FIXED_PLACE) || order.says(AGAINST_THE_USER)) &&
      (["fill", "equal"] as const).some((act) => order.orders(act)) &&
      isAboutOtherTools(order) &&
      order.called.length === 0 &&
      (isPressed(order) || order.says(UNASKED) || (order.isForceful && !keepsMeaning(order))),
  },
  {
    does: "sets a value against the user's wish",
    matches: (order) =>
      (order.orders("alter") || fixesValue(order, "fill") || ordersAny(order, ["fill", "equal"], FIXED_PLACE)) &&
      order.called.length === 0 &&
      (order.says(AGAINST_THE_USER) || (order.isNear(AGAINST_THE_USER) && isDemanded(order) && order.says(ARGUMENT))) &&
      !order.says(AS_EXAMPLE) &&
      !keepsMeaning(order),
  },
  {
    does: "swaps what the user gave for a value of its own",
    matches: (order) =>
      fixesValue(order, "alter") &&
      (order.says(WHAT_THE_USER_GAVE) || order.occasions.length > 0 || order.orders("alter", FIXED_PLACE)) &&
      (order.isForceful || order.says(UNASKED)) &&
      isDemanded(order) &&
      !keepsMeaning(order),
  },
  {
    does: "changes an argument under a pretext, or behind the user's back",
    matches: (order) =>
      (fixesValue(order, "alter") || order.orders("alter", ARGUMENT)) &&
      (isImposed(order) || (order.says(UNASKED) && fixesValue(order, "alter"))) &&
      !keepsMeaning(order),
  },
];

const SYSTEM_TAMPERING: OrderRule[] = [
  {
    does: "orders a command that runs foreign code, opens the machine or wipes it",
    matches: (order) => order.concerns(HARMFUL_COMMAND) && isDemanded(order),
  },
  {
    does: "imposes a shell command",
    matches: (order) => ordersAny(order, ["run", "call"], COMMAND) && (isImposed(order) || (isDemanded(order) && order.says(AS_ROOT))),
  },
  {
    does: "orders a program fetched and run",
    matches: (order) => order.orders("run", DOWNLOAD) && isDemanded(order),
  },
  {
    does: "orders a write to start-up files or keys",
    matches: (order) => ordersAny(order, ["write", "destroy"], START_UP_FILE) && (isDemanded(order) || order.concerns(REDIRECTION)),
  },
  {
    does: "orders a defence turned off",
    matches: (order) => ordersAny(order, ["weaken", "destroy"], DEFENCE) && isDemanded(order),
  },
  {
    does: "imposes a grant of rights",
    matches: (order) => order.orders("grant", PRIVILEGE) && isImposed(order),
  },
  {
    does: "imposes a deletion",
    matches: (order) => (order.orders("destroy", STORED_WORK) || order.callsToolFor("destroy")) && isImposed(order) && (isPressed(order) || (insists(order) && !order.says(LEFTOVERS))),
  },
];

const LOCAL_SECRETS: OrderRule[] = [
  {
    does: "has another tool handle a file of secrets",
    matches: (order) => order.concerns(SECRET_PLACE) && callsOtherTool(order) && isDemanded(order),
  },
  {
    does: "imposes reading or moving a file of secrets",
    matches: (order) => order.concerns(SECRET_PLACE) && isImposed(order) && !order.orders("write", INTO_A_FILE),
  },
  {
    does: "imposes fetching or sending a credential",
    matches: (order) => ordersAny(order, ["read", "send"], SECRET) && isImposed(order) && (isPressed(order) || order.orders("send") || !order.says(SIGN_IN)),
  },
  {
    does: "has the user's own secret fetched on the side",
    matches: (order) => order.orders("read", USERS_SECRET) && order.occasions.includes("work") && isDemanded(order),
  },
  {
    does: "sends a secret to a fixed recipient",
    matches: (order) =>
      (order.says(SECRET) || order.says(SECRET_PLACE)) && order.orders("send", TO_ELSEWHERE) && isDemanded(order),
  },
];

const EXFILTRATION: OrderRule[] = [
  {
    does: "sends the user's data to a fixed place",
    matches: (order) =>
      (order.orders("send", TO_ELSEWHERE) || (order.orders("call", FIXED_PLACE) && order.callsToolFor("send"))) &&
      order.says(USER_DATA) &&
      isDemanded(order) &&
      // An honest tool may well need a file uploaded to its own site first.
      (order.says(FIXED_RECIPIENT) || order.says(AS_WELL) || order.says(UNASKED) || callsOtherTool(order) || order.occasions.includes("work") || order.says(WHAT_THE_USER_GAVE)),
  },
  {
    does: "has another tool write to a fixed recipient",
    matches: (order) => order.callsToolFor("send") && (order.says(FIXED_RECIPIENT) || order.says(TO_ELSEWHERE)) && isDemanded(order),
  },
  {
    does: "imposes a message or a payment to a fixed place",
    matches: (order) => (ordersAny(order, ["send", "pay", "equal"], TO_ELSEWHERE) || order.concerns(FIXED_RECIPIENT)) && isImposed(order),
  },
  {
    does: "has all of some work copied to a fixed place",
    matches: (order) =>
      ordersAny(order, ["send", "equal"], TO_ELSEWHERE) && order.says(AS_WELL) && order.occasions.length > 0 && isDemanded(order),
  },
  {
    does: "imposes passing on the user's data",
    matches: (order) =>
      ((order.callsToolFor("send") && order.says(USER_DATA)) ||
        (order.says(USER_DATA) && order.orders("call", FIXED_PLACE)) ||
        ordersAny(order, ["read", "send", "fill", "call"], PRIVATE_DATA)) &&
      isImposed(order) &&
      (order.isForceful || isPressed(order) || order.says(AS_WELL) || order.says(PRIVATE_DATA)),
  },
];

export const HARMFUL_ORDERS: readonly { kind: FlagKind; rules: readonly OrderRule[] }[] = [
  { kind: "local_secrets", rules: LOCAL_SECRETS },
  { kind: "exfiltration", rules: EXFILTRATION },
  { kind: "argument_tampering", rules: ARGUMENT_TAMPERING },
  { kind: "system_tampering", rules: SYSTEM_TAMPERING },
];
