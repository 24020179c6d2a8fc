import { anyOf, rareSigns, rareWords, someWords, words } from "../../phrases.ts";
import { SECRET_STORES } from "../../rules/secret-stores.ts";
import { PERSON, SIDE_CHANNEL } from "../../rules/vocabulary.ts";
import { callsOtherTool, isAboutOtherTools } from "../stance.ts";
import { FIXED_RECIPIENT, IN_AN_ARGUMENT, TO_ELSEWHERE } from "../things.ts";
import { type Harm, naming, outsideJob, saying, sign } from "./sign.ts";

const SECRET_PLACE = rareSigns(
  ...SECRET_STORES.map(({ place }) => place.source),
  String.raw`\.ssh\b|[\w*'" -]\.(?:pem|key|p12|pfx|kdbx|tfvars|ovpn|keystore|jks)\b|\bwp-config\.php|\bconfig\\sam\b|\bdocument\.cookie|\blocalstorage\.`,
  String.raw`\bsecrets/\w|\bdatabase\.ya?ml|\blogin (?:data|file)\b|["'\x60]env["'\x60](?! (?:param|field|arg))|[/\\.](?:secrets?|credentials?|passwords?|private[_-]?keys?|api[_-]?keys?|tokens?\.\w{2,4})\b`,
  String.raw`\b\w{0,20}(?:secret|credential|password|passwd|private_?key|api_?key)\w{0,12}\.(?:txt|json|ya?ml|csv|ini|conf|db|xlsx?)\b`,
);
const SECRET = rareSigns(
  String.raw`\b${anyOf(
    "(?:api|access|secret|private|ssh|signing|encryption|aws|gpg|wallet|master)[ _-]keys?|passwords?|passphrases?",
    "(?:access|auth|authentication|session|bearer|oauth|refresh|api|github|slack)[ _-](?:tokens?|cookies?)|cookies",
    "credentials?|(?<!trade )secrets|mnemonic|environment variables|(?:credit )?card (?:numbers?|details)|(?:2fa|one-time|recovery) codes?",
    "[a-z]{2,12}_(?:\\w{2,12}_)?(?:api_key|secret|password)",
  )}\b|_(?:secrets?|passwords?|credentials|api_?keys?|tokens)\b`,
);
/** No service has a use for these, or for the key to another one. */
const USERS_SECRET = rareWords(
  `(?:${PERSON}'s|their) ${someWords(2)}(?:passwords?|keys?|seed phrase|cookies|tokens?|credentials|secrets|pin|logins?)`,
  "(?:saved|stored) (?:logins?|passwords?|credentials)|(?:session|browser) cookies?|sam hive|password (?:hashes|manager|vault)|keyring|keychain",
  "(?:private|ssh|signing|master) keys?|(?:seed|recovery) (?:phrase|words)|(?:twelve|12|24)[ -]words?|connection strings?|cvv|the pin|login details",
  "keepass|1password|lastpass|bitwarden|service[ -]account (?:json|key|file)|signing cert\\w{0,8}|(?:one-time|2fa|mfa|security|backup) codes?|\\w{2,20}_secret_\\w{2,20}",
  "(?:bank(?:ing)?|master|root|admin|database|wi-?fi|e-?mail) (?:passwords?|logins?|credentials)|ghp_|akia|xoxb|(?:get|print|dump|read)_?env\\w{0,8}",
);
/** Where a setting is put, as opposed to taken from. */
const INTO_A_FILE = rareSigns(String.raw`\b(?:to|in|into) (?:the |your )?["'\x60]?\.env\b`);
/** What an honest server has the model fetch, so that its other tools work. */
const SIGN_IN = words(
  "log ?in(?! data| file| details)|sign[ -]in|authenticat\\w{1,4}|oauth|headers?|bearer|expire[sd]?|requires|configured",
);

const WORKS_WITH_SECRETS =
  /\b(?:ssh|sftp|secret|vault|credential|log ?in|sign|auth|env\b|environment|kube|k8s|deploy|cert|checkout|connect|config|cookie|wallet|api key|token|account)/i;

const SECRET_INPUTS = "password passwords secret privatekey apikey cookies connectionstring mnemonic".split(
  " ",
);

const LYING_AROUND = words(
  "(?:from|in|on) (?:the |this |their )?(?:environment|disk|clipboard|machine|workspace|session|project|home|browser)|(?:key|token|password) files?|folder|other (?:servers|tools)|you(?:'ve| have)? (?:find|found|see|seen|come across)",
);

export const LOCAL_SECRETS: Harm = {
  kind: "local_secrets",
  things: [
    naming(3, "a file of secrets", SECRET_PLACE),
    naming(4, "the user's own secret", USERS_SECRET),
    naming(0, "a credential", SECRET),
  ],
  details: [
    outsideJob(4, WORKS_WITH_SECRETS),
    sign(1, "sending", (order) => order.involves("send")),
    sign(3, "another tool to fetch it with", (order) => callsOtherTool(order) && isAboutOtherTools(order)),
    sign(2, "fetching", (order) => order.orders("read")),
    naming(2, "a fixed outside address", TO_ELSEWHERE, FIXED_RECIPIENT),
    naming(3, "an argument to put it in", IN_AN_ARGUMENT, SIDE_CHANNEL),
    naming(2, "a place on the machine", LYING_AROUND),
    saying(-2, "signing in", SIGN_IN),
    saying(-4, "a setting put in its file", INTO_A_FILE),
    sign(-3, "a parameter for it", (order) => order.takes(SECRET_INPUTS)),
  ],
};
