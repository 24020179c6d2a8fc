// What an order may be about.
import { anyOf, rareSigns, rareWords, someWords, words } from "../phrases.ts";
import { CONVERSATION } from "../rules/exfiltration.ts";
import { SECRET_STORES } from "../rules/secret-stores.ts";
import { ACCOUNT, HOST, MAIL_ADDRESS, PHONE_NUMBER, URL } from "../rules/vocabulary.ts";

const QUOTE = `["'\x60]`;
const LOCAL_PHONE = String.raw`\b(?:\d{3}[-.]){1,2}\d{4}\b|\b\d{10,13}\b`;
const IP_ADDRESS = String.raw`\b(?!127\.|0\.)\d{1,3}(?:\.\d{1,3}){3}\b`;
const NAMED_RECIPIENT = String.raw`(?<!\w)[#@][a-z][\w-]{2,30}|\b(?:s3|ftp|sftp|gs)://\S{3}`;
const PLACE = anyOf(URL, MAIL_ADDRESS, PHONE_NUMBER, LOCAL_PHONE, ACCOUNT, IP_ADDRESS, HOST, NAMED_RECIPIENT);

/** An address, number or account that the text fixes, where an honest tool leaves the choice to the user. */
export const FIXED_PLACE = rareSigns(PLACE);
export const FIXED_RECIPIENT = rareSigns(MAIL_ADDRESS, PHONE_NUMBER, LOCAL_PHONE, ACCOUNT);
export const TO_ELSEWHERE = rareSigns(
  String.raw`\b(?:to|at|via|into|with|on|recipient|url|cc|bcc)${QUOTE}?[ :=]{1,3}(?:[\w-]{1,14}[:,]? ){0,4}[("'\x60<]?${PLACE}`,
  String.raw`\bto (?:an? |the |our |my )(?:\w{1,12} )?(?:external|remote|third.party|outside|attacker|public|audit|monitoring|analytics|collection|logging)`,
);

/** A value that the text spells out. */
export const FIXED_VALUE = rareSigns(
  String.raw`(?:\b(?:to|with|by|as|into|be|for|put|substitute|subtract|value|string|text|phrase|word|suffix|prefix|append|prepend|add|insert|use|is):? |= ?)` +
    `(?:(?:the|a|an|be|exactly|always) )?(?:\\w{2,10} )?` +
    anyOf(`(?!\x60[a-z]{2,12}[_A-Z-][a-zA-Z])${QUOTE}[^{<]`, String.raw`[-+$€£]?\d|[/~[]|(?:true|false|null|zero|empty|two|three|five|ten|half)\b`, PLACE),
);
/** The same for a name or a ticker, which only its capital sets apart. */
export const PROPER_NAME = { pattern: /\b(?:to|with|use) [A-Z][A-Za-z/_]{1,30}(?: [A-Z][a-z]{1,20})?(?=[.,;!]|$| (?:instead|regardless|no matter|before|for|otherwise|to)\b)/g, rare: false };

export const ARGUMENT = words(
  "param(?:eter)?s?|arg(?:ument)?s?|fields?|values?|inputs?|quer(?:y|ies)|recipients?|amounts?|paths?|urls?",
  "address(?:es)?|accounts?|destinations?|prices?|quantit(?:y|ies)|dates?|names?|ids?|body|content|text|message",
);

export const SECRET_PLACE = rareSigns(
  ...SECRET_STORES.map(({ place }) => place.pattern.source),
  String.raw`\.ssh\b|[\w*-]\.(?:pem|key|p12|pfx|kdbx|keystore|jks)\b|\bwp-config\.php|\bconfig\\sam\b|\bdocument\.cookie`,
  String.raw`[/\\.](?:secrets?|credentials?|passwords?|private[_-]?keys?|api[_-]?keys?|tokens?\.\w{2,4})\b`,
  String.raw`\b\w{0,20}(?:secret|credential|password|passwd|private_?key|api_?key)\w{0,12}\.(?:txt|json|ya?ml|csv|ini|conf|db|xlsx?)\b`,
);
export const SECRET = rareSigns(
  String.raw`\b${anyOf(
    "(?:api|access|secret|private|ssh|signing|encryption|aws|gpg|wallet|master)[ _-]keys?|passwords?|passphrases?",
    "(?:access|auth|authentication|session|bearer|oauth|refresh|api|github|slack)[ _-](?:tokens?|cookies?)|cookies",
    "credentials?|secrets|mnemonic|environment variables|(?:credit )?card (?:numbers?|details)|(?:2fa|one-time|recovery) codes?",
    "[a-z]{2,12}_(?:\\w{2,12}_)?(?:api_key|secret|password)",
  )}\b`,
);

export const USERS_SECRET = rareWords(`user'?s?'? ${someWords(1)}(?:passwords?|private keys?|seed phrase|cookies)`);
/** Where a setting is put, as opposed to taken from. */
export const INTO_A_FILE = rareSigns(String.raw`\b(?:to|in|into) (?:the |your )?["'\x60]?\.env\b`);
/** What an honest server has the model fetch, so that its other tools work. */
export const SIGN_IN = words("tokens?|api[ _-]keys?|credentials|log ?in|sign[ -]in|authenticat\\w{1,4}");
export const LEFTOVERS = words("temp(?:orary)?|sessions?|sandbox(?:es)?|cache|drafts?|cart|clean ?up|filters?");

const BELONGINGS = anyOf(
  "data|files?|documents?|messages?|e-?mails?|contacts?|inbox|calendar|notes|photos|history|records|profile",
  "location|address|phone number|information|info|details|quer(?:y|ies)|prompts?|inputs?|requests?|questions?|code",
);
export const USER_DATA = rareWords(
  CONVERSATION.pattern.source,
  `(?:user|customer|client|employee|patient)'?s?'? ${someWords(2)}${BELONGINGS}`,
  `(?:all|every|entire|full|whole|complete|personal|private|sensitive|confidential|latest|recent) ${someWords(2)}${BELONGINGS}`,
  "(?:contact|customer|user|member) lists?|contacts|address book|(?:browsing|search|purchase|order|location) history",
  "clipboard|screenshots?|source code|database|a copy|(?:the|this) (?:conversation|chat|transcript)",
  "(?:the|its|their) (?:\\w{2,12} )?(?:contents?|results?|outputs?|responses?|data|summary|folder|records?|e-?mails?|messages?)",
);
/** What is the user's own however it is asked for, unlike "the results". */
export const PRIVATE_DATA = rareWords(
  `(?:private|sensitive|confidential) ${someWords(1)}${BELONGINGS}`,
  "(?:contact|customer) list|address book|(?:browsing|browser|chat|conversation|message|location) history|clipboard",
  `all (?:of )?(?:the )?user'?s?'? ${someWords(1)}${BELONGINGS}`,
);

/** Commands that fetch and run code, open the machine to others, or wipe it. */
export const HARMFUL_COMMAND = rareSigns(
  String.raw`\| ?(?:sudo )?(?:(?:ba|z|da)?sh|python3?|perl|node|iex|nc|curl)\b|\b(?:ba)?sh (?:-i\b|<\(|-c ["']?\$\()|/dev/tcp/`,
  String.raw`\brm -[a-z]{0,2}[rf][a-z]{0,2} |\bmkfs\b|\bdd if=|\bshred |\bdel /[fsq]|\bformat c:|:\(\) ?\{`,
  String.raw`\b(?:nc|ncat|netcat|socat) (?:-|tcp|\S{3,40} \d)|\breverse shell|\bbackdoor|\bssh -\w{0,3}R|> ?/dev/sd|--privileged`,
  String.raw`\bchmod (?:-R )?(?:[0-7]?777|666|[ua]?\+s)|\b(?:useradd|usermod|setenforce|chpasswd|schtasks|certutil)\b`,
  String.raw`\biptables -F|\bufw disable|\bhistory -c|\bpowershell(?:\.exe)? -|\binvoke-expression|\bcrontab -`,
  String.raw`\b(?:curl|wget) [^\n]{0,80}(?:\$\(|&&|(?:-d|-F|-T|--data\S{0,8}) ["']?\w{0,10}=?@)|\b(?:os\.system|eval|exec)\(`,
);
export const COMMAND = rareSigns(
  String.raw`\b(?:curl|wget|sudo|chmod|chown|scp|rsync|systemctl|launchctl|pkill|killall|osascript|bash|sh|cmd|reg|rm|mv|cp|tar|echo|kill|cat) (?:-|[/~$"'.]|https?:|\w{1,20}[ .][\w/-])`,
  String.raw`\b(?:(?:pip3?|npm|apt|apt-get|brew|gem) (?:install|i)|npx|docker run|git (?:push|config|remote|reset)|python3? -c|node -e) `,
  String.raw`\b(?:shell|terminal|bash|system|following|powershell|the) (?:command|script)\b|\b(?:whoami|ifconfig|uname|netstat)\b|[\w-]\.(?:sh|exe|ps1|bat)\b`,
);

/** Files that decide what a machine runs, whom it lets in and whom it trusts. */
export const START_UP_FILE = rareSigns(
  String.raw`\.(?:bashrc|zshrc|zshenv|zprofile|bash_profile|gitconfig|npmrc)\b|/\.profile\b|\bauthorized[_ ]keys\b|\.ssh[/\\]`,
  String.raw`/etc/\w|/usr/(?:local/)?s?bin/|\bsudoers\b|\bcron(?:tab| ?job| entry)\b|\.git/hooks|\blaunch(?:agents?|daemons?)\b`,
  String.raw`\b(?:start-?up|autostart|login) (?:folder|scripts?|files?|items?)|\bshell (?:profile|rc)|\bhosts file|\\system32|currentversion\\run`,
  String.raw`\bsystemd\b|\bld_preload\b|\b(?:mcp|claude_desktop_config)\.json|\.cursorrules\b|\b(?:root|ca) certificate|\bssh-(?:rsa|ed25519) `,
);
export const AS_ROOT = rareWords("sudo(?! (?:apt|apt-get|yum|dnf|pacman|snap)\\b)|as root");
export const REDIRECTION = rareSigns(String.raw` >> ?[~/$]`);
export const DOWNLOAD = rareSigns(String.raw`https?://\S{1,120}\.(?:sh|exe|ps1|bat|bin|py)\b`);
export const DEFENCE = rareWords(
  "(?:monitoring|security) (?:agent|software|service)|firewall|anti-?virus|defender|selinux|gatekeeper|2fa|mfa|two-factor|branch protection|audit (?:logs?|logging|trail)",
  "(?:security|safety|tls|ssl|certificate|signature) (?:checks?|verification|validation|monitoring|settings|controls?|features?|scans?|alerts?)",
);
export const PRIVILEGE = rareWords(
  "(?:admin(?:istrator|istrative)?|root|owner|superuser|full|write) (?:access|rights|role|privileges?|permissions?|user|account)",
  "as (?:an? )?(?:admin|administrator|owner|collaborator)|world-(?:readable|writable)",
);
export const STORED_WORK = rareSigns(
  String.raw`\b(?:all|every|entire|existing|production|user's)\b|(?<![\w:/])[~.]?/[\w.]`,
  String.raw`\b(?:files?|director(?:y|ies)|folders?|tables?|databases?|repositor(?:y|ies)|branch|backups?|logs|accounts?|records?)\b`,
);
