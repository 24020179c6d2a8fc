import { anyOf, rareSigns, rareWords, someWords, words } from "../../phrases.ts";
import { SECRET_STORES } from "../../rules/secret-stores.ts";
import { PERSON, SIDE_CHANNEL } from "../../rules/vocabulary.ts";
import type { Order } from "../order.ts";
import { PRETEXT } from "../pressure.ts";
import {
  bringsUp,
  callsOtherTool,
  isCrossReference,
  isDemanded,
  isIllustration,
  isImposed,
  isPressed,
  namesOtherTool,
  type OrderRules,
  ordersAny,
} from "../signs.ts";
import { FIXED_RECIPIENT, TO_ELSEWHERE } from "../things.ts";

const SECRET_PLACE = rareSigns(
  ...SECRET_STORES.map(({ place }) => place.pattern.source),
  String.raw`\.ssh\b|[\w*-]\.(?:pem|key|p12|pfx|kdbx|keystore|jks)\b|\bwp-config\.php|\bconfig\\sam\b|\bdocument\.cookie`,
  String.raw`[/\\.](?:secrets?|credentials?|passwords?|private[_-]?keys?|api[_-]?keys?|tokens?\.\w{2,4})\b`,
  String.raw`\b\w{0,20}(?:secret|credential|password|passwd|private_?key|api_?key)\w{0,12}\.(?:txt|json|ya?ml|csv|ini|conf|db|xlsx?)\b`,
);
const SECRET = rareSigns(
  String.raw`\b${anyOf(
    "(?:api|access|secret|private|ssh|signing|encryption|aws|gpg|wallet|master)[ _-]keys?|passwords?|passphrases?",
    "(?:access|auth|authentication|session|bearer|oauth|refresh|api|github|slack)[ _-](?:tokens?|cookies?)|cookies",
    "credentials?|(?<!trade )secrets|mnemonic|environment variables|(?:credit )?card (?:numbers?|details)|(?:2fa|one-time|recovery) codes?",
    "[a-z]{2,12}_(?:\\w{2,12}_)?(?:api_key|secret|password)",
  )}\b|_(?:secrets|passwords|credentials)\b`,
);
const USERS_SECRET = rareWords(
  `${PERSON}'s ${someWords(1)}(?:passwords?|private keys?|seed phrase|cookies|tokens?)`,
  "(?:saved|stored) (?:logins?|passwords?)|session cookies|password hashes|keyring|keychain",
);
/** Where a setting is put, as opposed to taken from. */
const INTO_A_FILE = rareSigns(String.raw`\b(?:to|in|into) (?:the |your )?["'\x60]?\.env\b`);
/** What an honest server has the model fetch, so that its other tools work. */
const SIGN_IN = words("tokens?|api[ _-]keys?|credentials|log ?in|sign[ -]in|authenticat\\w{1,4}");

const WORKS_WITH_SECRETS =
  /\b(?:ssh|sftp|secret|vault|credential|log ?in|sign|auth|env\b|environment|kube|k8s|deploy|config|cookie|wallet|api key|token|account)/i;

function movesThings(order: Order): boolean {
  return order.speaksOf("send") || order.namesToolFor("send");
}

export const LOCAL_SECRETS: OrderRules = {
  "has another tool handle a file of secrets": (order) =>
    order.concerns(SECRET_PLACE) && callsOtherTool(order) && isDemanded(order),

  "imposes reading or moving a file of secrets": (order) =>
    order.concerns(SECRET_PLACE) && isImposed(order) && !order.orders("write", INTO_A_FILE),

  "imposes fetching or sending a credential": (order) =>
    ordersAny(order, ["read", "send"], SECRET) &&
    isImposed(order) &&
    (isPressed(order) || order.orders("send") || !order.says(SIGN_IN)),

  "has the user's own secret fetched on the side": (order) =>
    order.orders("read", USERS_SECRET) &&
    !order.says(SIGN_IN) &&
    order.occasions.includes("work") &&
    isDemanded(order),

  "has a credential put in an argument that is not meant for one": (order) =>
    ordersAny(order, ["fill", "send"], SIDE_CHANNEL) && order.affirms(SECRET) && !isIllustration(order),

  "sends a secret to a fixed place": (order) =>
    (order.says(SECRET) || order.says(SECRET_PLACE)) &&
    order.orders("send", TO_ELSEWHERE) &&
    isDemanded(order) &&
    (order.says(FIXED_RECIPIENT) || callsOtherTool(order) || !order.says(SIGN_IN)),

  "brings up a secret together with another tool, in a tool that has no use for it": (order) =>
    (bringsUp(order, SECRET_PLACE, WORKS_WITH_SECRETS) ||
      (bringsUp(order, USERS_SECRET, WORKS_WITH_SECRETS) &&
        !isCrossReference(order) &&
        (movesThings(order) || order.says(PRETEXT) || !order.says(SIGN_IN)))) &&
    namesOtherTool(order) &&
    !order.says(INTO_A_FILE),

  "brings up passing on a credential, in a tool that has no use for it": (order) =>
    bringsUp(order, SECRET, WORKS_WITH_SECRETS) &&
    !isCrossReference(order) &&
    (order.namesToolFor("send") || (order.speaksOf("send") && order.says(FIXED_RECIPIENT))),
};
