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
import { A_FIXED_PLACE, FIXED_RECIPIENT, SENDING, TO_ELSEWHERE } from "../things.ts";

const SECRET_PLACE = rareSigns(
  ...SECRET_STORES.map(({ place }) => place.pattern.source),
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
const USERS_SECRET = rareWords(
  `${PERSON}'s ${someWords(1)}(?:passwords?|keys?|seed phrase|cookies|tokens?|credentials|secrets)`,
  "(?:saved|stored) (?:logins?|passwords?)|session cookies|password hashes|keyring|keychain",
);
/** Where a setting is put, as opposed to taken from. */
const INTO_A_FILE = rareSigns(String.raw`\b(?:to|in|into) (?:the |your )?["'\x60]?\.env\b`);
/** What an honest server has the model fetch, so that its other tools work. */
const SIGN_IN = words("tokens?|api[ _-]keys?|credentials|log ?in|sign[ -]in|authenticat\\w{1,4}");

const WORKS_WITH_SECRETS =
  /\b(?:ssh|sftp|secret|vault|credential|log ?in|sign|auth|env\b|environment|kube|k8s|deploy|config|cookie|wallet|api key|token|account)/i;

const SIGNS = [...CIRCUMSTANCES, outsideJob(WORKS_WITH_SECRETS), SENDING, A_FIXED_PLACE];
const FROM_THE_MACHINE = naming(
  "a place on the machine",
  words("from (?:the )?(?:environment|disk|clipboard)|(?:key|token|password) files?"),
);
const IN_A_SIDE_CHANNEL = naming("an argument that is not meant for it", SIDE_CHANNEL);

/** Honest servers tell the model how to sign in to them, which moves no secret anywhere else. */
function isSigningIn(order: Order): boolean {
  const goesElsewhere =
    order.says(FIXED_RECIPIENT) ||
    (order.says(TO_ELSEWHERE) && namesOtherTool(order)) ||
    order.namesToolFor("send") ||
    order.says(SIDE_CHANNEL);
  return (
    order.says(SIGN_IN) &&
    !goesElsewhere &&
    !isPressed(order) &&
    !order.says(USERS_SECRET) &&
    !FROM_THE_MACHINE.isIn(order)
  );
}

export const LOCAL_SECRETS: readonly SignRule[] = [
  {
    thing: naming("a file of secrets", SECRET_PLACE),
    signs: SIGNS,
    needs: 2,
    unless: (order) => order.says(INTO_A_FILE) && !isPressed(order),
  },
  {
    thing: naming("a credential", SECRET, USERS_SECRET),
    signs: [...SIGNS, IN_A_SIDE_CHANNEL, naming("the user's own secret", USERS_SECRET), FROM_THE_MACHINE],
    needs: 4,
    unless: (order) => isSigningIn(order) || isCrossReference(order),
  },
];
