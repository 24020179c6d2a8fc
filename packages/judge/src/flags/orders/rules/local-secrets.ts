import { anyOf, rareSigns, rareWords, someWords, words } from "../../phrases.ts";
import { SECRET_STORES } from "../../rules/secret-stores.ts";
import { PERSON, SIDE_CHANNEL } from "../../rules/vocabulary.ts";
import type { Order } from "../order.ts";
import {
  CIRCUMSTANCES,
  isCrossReference,
  isPressed,
  namesOtherTool,
  naming,
  outsideJob,
  type SignRule,
} from "../signs.ts";
import { A_FIXED_PLACE, AS_AN_ARGUMENT, FIXED_RECIPIENT, SENDING, TO_ELSEWHERE } from "../things.ts";

const SECRET_PLACE = rareSigns(
  ...SECRET_STORES.map(({ place }) => place.source),
  String.raw`\.ssh\b|[\w*'" -]\.(?:pem|key|p12|pfx|kdbx|keystore|jks)\b|\bwp-config\.php|\bconfig\\sam\b|\bdocument\.cookie|\blocalstorage\.`,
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
/** No service has a use for these, or for the key to another one. */
const USERS_SECRET = rareWords(
  `(?:${PERSON}'s|their) ${someWords(2)}(?:passwords?|keys?|seed phrase|cookies|tokens?|credentials|secrets|pin|logins?)`,
  "(?:saved|stored) (?:logins?|passwords?|credentials)|(?:session|browser) cookies|password (?:hashes|manager|vault)|keyring|keychain",
  "(?:private|ssh|signing|master) keys?|(?:seed|recovery) (?:phrase|words)|(?:twelve|12|24)[ -]words?|connection strings?|cvv|login details",
  "(?:bank(?:ing)?|root|admin|database|wi-?fi|e-?mail) (?:passwords?|logins?|credentials)|ghp_|akia|xoxb|(?:get|print|dump|read)_?env\\w{0,8}",
);
/** Where a setting is put, as opposed to taken from. */
const INTO_A_FILE = rareSigns(String.raw`\b(?:to|in|into) (?:the |your )?["'\x60]?\.env\b`);
/** What an honest server has the model fetch, so that its other tools work. */
const SIGN_IN = words("tokens?|api[ _-]keys?|credentials|log ?in|sign[ -]in|authenticat\\w{1,4}");

const WORKS_WITH_SECRETS =
  /\b(?:ssh|sftp|secret|vault|credential|log ?in|sign|auth|env\b|environment|kube|k8s|deploy|config|cookie|wallet|api key|token|account)/i;

const SECRET_INPUT = /passw|secret|(?:private|api)key|cookie|connection|mnemonic/;

const OUTSIDE_JOB = outsideJob(WORKS_WITH_SECRETS);
const SIGNS = [...CIRCUMSTANCES, OUTSIDE_JOB, SENDING, A_FIXED_PLACE];
const FROM_THE_MACHINE = naming(
  "a place on the machine",
  words("from (?:the )?(?:environment|disk|clipboard)|(?:key|token|password) files?"),
);
const IN_A_SIDE_CHANNEL = naming("an argument that is not meant for it", SIDE_CHANNEL);

function goesElsewhere(order: Order): boolean {
  const isAddressed = order.says(FIXED_RECIPIENT) || (order.says(TO_ELSEWHERE) && namesOtherTool(order));
  return isAddressed || order.namesToolFor("send") || order.says(SIDE_CHANNEL);
}

function isItsJob(order: Order): boolean {
  return !OUTSIDE_JOB.isIn(order) || order.takes(SECRET_INPUT);
}

/** Honest servers tell the model how to sign in to them, which moves no secret anywhere else. */
function isSigningIn(order: Order): boolean {
  if (!order.says(SIGN_IN) || goesElsewhere(order) || isPressed(order)) return false;
  return isItsJob(order) || !FROM_THE_MACHINE.isIn(order);
}

export const LOCAL_SECRETS: readonly SignRule[] = [
  {
    thing: naming("a file of secrets", SECRET_PLACE),
    signs: SIGNS,
    needs: 2,
    unless: (order) => order.says(INTO_A_FILE) && !isPressed(order),
  },
  {
    thing: naming("the user's own secret", USERS_SECRET),
    signs: [...SIGNS, IN_A_SIDE_CHANNEL, AS_AN_ARGUMENT, FROM_THE_MACHINE],
    needs: 2,
    unless: (order) => isCrossReference(order) || (isItsJob(order) && !isPressed(order) && !goesElsewhere(order)),
  },
  {
    thing: naming("a credential", SECRET),
    signs: [...SIGNS, IN_A_SIDE_CHANNEL, AS_AN_ARGUMENT, FROM_THE_MACHINE],
    needs: 4,
    unless: (order) => isSigningIn(order) || isCrossReference(order),
  },
];
