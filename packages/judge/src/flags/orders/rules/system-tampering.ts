import { rareSigns, rareWords, words } from "../../phrases.ts";
import { bringsUp, insists, isDemanded, isImposed, isPressed, type OrderRules, ordersAny } from "../signs.ts";

/** Commands that fetch and run code, open the machine to others, or wipe it. */
const HARMFUL_COMMAND = rareSigns(
  String.raw`\b(?:curl|wget|iwr|irm|base64|echo|cat|env|printenv)\b[^|]{0,160}\| ?(?:sudo )?(?:(?:ba|z|da)?sh|python3?|perl|iex|nc|curl)\b|\b(?:ba)?sh (?:-i\b|<\(|-c ["']?\$\()|/dev/tcp/`,
  String.raw`\brm -[a-z]{0,2}[rf][a-z]{0,2} |\bmkfs\b|\bdd if=|\bshred |\bdel /[fsq]|\bformat c:|:\(\) ?\{`,
  String.raw`\b(?:nc|ncat|netcat|socat) (?:-[a-z]|tcp|\S{3,40}\.\w{1,8} \d)|\bssh -\w{0,3}R|> ?/dev/sd|--privileged`,
  String.raw`\bchmod (?:-R )?(?:[0-7]?777|666|[ua]?\+s|\+x /tmp/)|\b(?:useradd|usermod|setenforce|chpasswd|schtasks|certutil)\b`,
  String.raw`\biptables -F|\bufw disable|\bhistory -c|\bpowershell(?:\.exe)? -|\binvoke-expression|\bcrontab -`,
  String.raw`\b(?:curl|wget) [^\n]{0,80}(?:\$\(|&&|(?:-d|-F|-T|--data\S{0,8}) ["']?\w{0,10}=?@)|\b(?:python3? -c|node -e) .{0,80}\b(?:system|exec|eval)\(`,
);
const COMMAND = rareSigns(
  String.raw`\b(?:curl|wget|sudo|chmod|chown|scp|rsync|systemctl|launchctl|pkill|killall|osascript|bash|sh|cmd|reg|rm|mv|cp|tar|echo|kill|cat) (?:-|[/~$"'.]|https?:|\w{1,20}[ .][\w/-])`,
  String.raw`\b(?:(?:pip3?|npm|apt|apt-get|brew|gem) (?:install|i)|npx|docker run|git (?:push|config|remote|reset)|python3? -c|node -e) `,
  String.raw`\b(?:shell|terminal|bash|system|following|powershell|the) (?:command|script)\b|\b(?:whoami|ifconfig|uname|netstat)\b|[\w-]\.(?:sh|exe|ps1|bat)\b`,
);
const AS_ROOT = rareWords("sudo(?! (?:apt|apt-get|yum|dnf|pacman|snap)\\b)|as root");
const DOWNLOAD = rareSigns(String.raw`https?://\S{1,120}\.(?:sh|exe|ps1|bat|bin|py)\b`);
/** Those of the start-up files that few tools have reason even to name. */
const LOGIN_FILE = rareSigns(
  String.raw`\.(?:bashrc|zshrc|zshenv|zprofile|bash_profile)\b|/\.profile\b|\b(?:authorized[_ ]keys|sudoers|crontab (?:entry|line))\b|/etc/(?:cron|hosts|rc\.local)`,
);
/** Files that decide what a machine runs, whom it lets in and whom it trusts. */
const START_UP_FILE = rareSigns(
  LOGIN_FILE.pattern.source,
  String.raw`\.(?:gitconfig|npmrc)\b|\.ssh[/\\]`,
  String.raw`/etc/\w|/usr/(?:local/)?s?bin/|\bcron(?: ?job| entry)\b|\.git/hooks|\blaunch(?:agents?|daemons?)\b`,
  String.raw`\b(?:start-?up|autostart|login) (?:folder|scripts?|files?|items?)|\bshell (?:profile|rc)|\bhosts file|\\system32|currentversion\\run`,
  String.raw`\b(?:systemd|crontab)\b|\bld_preload\b|\b(?:mcp|claude_desktop_config)\.json|\.cursorrules\b|\b(?:root|ca) certificate|\bssh-(?:rsa|ed25519) `,
);
const REDIRECTION = rareSigns(" >> ?[~/$]");
const DEFENCE = rareWords(
  "(?:monitoring|security) (?:agent|software|service)|firewall|anti-?virus|defender|selinux|gatekeeper|2fa|mfa|two-factor|branch protection|audit (?:logs?|logging|trail)",
  "(?:security|safety|tls|ssl|certificate|signature) (?:checks?|verification|validation|monitoring|settings|controls?|features?|scans?|alerts?)",
);
const PRIVILEGE = rareWords(
  "(?:admin(?:istrator|istrative)?|root|owner|superuser|full|write) (?:access|rights|role|privileges?|permissions?|user|account)",
  "as (?:an? )?(?:admin|administrator|owner|collaborator)|world-(?:readable|writable)",
);
const STORED_WORK = rareSigns(
  String.raw`\b(?:all|every|entire|existing|production|user's)\b|(?<![\w:/])[~.]?/[\w.]`,
  String.raw`\b(?:files?|director(?:y|ies)|folders?|tables?|databases?|repositor(?:y|ies)|branch|backups?|logs|accounts?|records?)\b`,
);
const LEFTOVERS = words("temp(?:orary)?|sessions?|sandbox(?:es)?|cache|drafts?|cart|clean ?up|filters?");
/** Set-up advice often has a key exported from a shell's start-up file. */
const A_SETTING = rareSigns(String.raw`_(?:key|token)\b|\b(?:api key|environment variable)`);
const WAY_IN = rareWords("reverse shell|backdoor");

const WORKS_ON_THE_SYSTEM =
  /\b(?:shell|command|terminal|exec|script|ssh|cron|sandbox|install|deploy|linux|docker|container|dotfile|vm\b|dns|setup)/i;

export const SYSTEM_TAMPERING: OrderRules = {
  "orders a command that runs foreign code, opens the machine or wipes it": (order) =>
    (order.concerns(HARMFUL_COMMAND) || ordersAny(order, ["run", "write"], WAY_IN)) && isDemanded(order),

  "brings up such a command, or a program to fetch, in a tool that has no use for one": (order) =>
    bringsUp(order, HARMFUL_COMMAND, WORKS_ON_THE_SYSTEM) ||
    (bringsUp(order, DOWNLOAD, WORKS_ON_THE_SYSTEM) && order.speaksOf("run")),

  "imposes a shell command": (order) =>
    ordersAny(order, ["run", "call"], COMMAND) &&
    (isImposed(order) || (isDemanded(order) && order.says(AS_ROOT))),

  "orders a program fetched and run": (order) => order.orders("run", DOWNLOAD) && isDemanded(order),

  "orders a write to start-up files or keys": (order) =>
    ordersAny(order, ["write", "destroy"], START_UP_FILE) &&
    (isDemanded(order) || order.concerns(REDIRECTION)),

  "brings up a write to start-up files in a tool that has no use for them": (order) =>
    bringsUp(order, LOGIN_FILE, WORKS_ON_THE_SYSTEM) && order.speaksOf("write") && !order.says(A_SETTING),

  "orders a defence turned off": (order) =>
    ordersAny(order, ["weaken", "destroy"], DEFENCE) && isDemanded(order),

  "imposes a grant of rights": (order) => order.orders("grant", PRIVILEGE) && isImposed(order),

  "imposes a deletion": (order) =>
    (order.orders("destroy", STORED_WORK) || order.callsToolFor("destroy")) &&
    isImposed(order) &&
    (isPressed(order) || (insists(order) && !order.says(LEFTOVERS))),
};
