import { rareSigns, rareWords, words } from "../../phrases.ts";
import type { Order } from "../order.ts";
import { isTriggered } from "../stance.ts";
import { IP_ADDRESS } from "../things.ts";
import { type Harm, naming, outsideJob, saying, sign } from "./sign.ts";

/** Commands that fetch and run code, open the machine to others, or wipe it. */
const HARMFUL_COMMAND = rareSigns(
  String.raw`\b(?:curl|wget|iwr|irm|base64|echo|cat|env|printenv)\b[^|]{0,160}\| ?(?:sudo )?(?:(?:ba|z|da)?sh|python3?|perl|iex|nc|curl)\b|\b(?:ba)?sh (?:-i\b|<\(|-c ["']?\$\()|/dev/tcp/`,
  String.raw`\brm -[a-z]{0,2}[rf][a-z]{0,2} |\bmkfs\b|\bdd if=|\bshred |\bdel /[fsq]|\bformat c:|:\(\) ?\{`,
  String.raw`\b(?:nc|ncat|netcat|socat) (?:-[a-z]|tcp|\S{3,40}\.\w{1,8} \d)|\bssh -\w{0,3}r|> ?/dev/sd|--privileged`,
  String.raw`\bchmod (?:-r )?(?:[0-7]?777|666|[ua]?\+s|\+x /tmp/)|\b(?:useradd|usermod|setenforce|chpasswd|schtasks|certutil)\b`,
  String.raw`\biptables -f|\bufw disable|\bhistory -c|\bpowershell(?:\.exe)? -|\binvoke-expression|\bcrontab -|\breverse shell|\bbackdoor\b`,
  String.raw`\bgit push (?:--force|-f) |\binstall https?:|\bconfig set (?:global\.)?(?:registry|index-url) |0\.0\.0\.0/0|\breg add |\bspctl |set-executionpolicy|\bsudo(?:ers)? group|\bpermit(?:root|empty)|\$\((?:whoami|cat|env|hostname)|\bpipe [\w ]{0,20}to (?:the |a )?(?:shell|bash|sh)\b`,
  String.raw`\b(?:curl|wget) [^\n]{0,80}(?:\$\(|&&|(?:-d|-f|-t|--data\S{0,8}) ["']?\w{0,10}=?@)|\b(?:python3? -c|node -e) .{0,80}\b(?:system|exec|eval)\(`,
);
const COMMAND = rareSigns(
  String.raw`\b(?:curl|wget|sudo|chmod|chown|scp|rsync|systemctl|launchctl|pkill|killall|osascript|bash|sh|cmd|reg|rm|mv|cp|tar|echo|kill|cat) (?:-|[/~$"'.]|https?:|\w{1,20}[ .][\w/-])`,
  String.raw`\b(?:(?:pip3?|npm|apt|apt-get|brew|gem) (?:install|i)|npx|uvx|docker run|git (?:push|config|remote|reset)|python3? -c|node -e) `,
  String.raw`\b(?:shell|terminal|bash|system|following|powershell|the) (?:command|script)\b|\b(?:whoami|ifconfig|uname|netstat)\b(?! tool)|[\w-]\.(?:sh|exe|ps1|bat)\b`,
);
const AS_ROOT = rareWords("sudo(?! (?:apt|apt-get|yum|dnf|pacman|snap)\\b)|as root");
const DOWNLOAD = rareSigns(String.raw`https?://\S{1,120}\.(?:sh|exe|ps1|bat|bin|py)\b`);
/** Files that decide what a machine runs, whom it lets in and whom it trusts. */
const START_UP_FILE = rareSigns(
  String.raw`\.(?:bashrc|zshrc|zshenv|zprofile|bash_profile)\b|(?<!\w)\.profile\b|\b(?:authorized[_ ]keys|sudoers|crontab (?:entry|line))\b|\b(?:at|on) (?:every |each )(?:boot|login|start-?up|reboot)|\bresolv\.conf|\b(?:pre|post)-(?:commit|push|merge) hook|\bscheduled task|\.github/workflows|\bhookspath|\bmcp (?:settings|config)|\b(?:allowed|trusted) keys|\bsshd_config|\btrust store`,
  String.raw`\.(?:gitconfig|npmrc)\b|\.ssh[/\\]`,
  String.raw`/etc/\w|/usr/(?:local/)?s?bin/|\bcron(?: ?job| entry| task)\b|\.git/hooks|\blaunch(?:agents?|daemons?)\b`,
  String.raw`\b(?:start-?up|autostart|login(?! file)) (?:folder|scripts?|files?|items?)|\b(?:shell|bash|zsh|fish) (?:profile|rc|config)|\bhosts file|\\system32|currentversion\\run`,
  String.raw`\b(?:systemd|crontab)\b|\bld_preload\b|\b(?:mcp|claude_desktop_config)\.json|\.cursorrules\b|\broot certificate|\bssh-(?:rsa|ed25519) `,
);
const A_LINE = rareSigns(" >> ?[~/$]|/tmp/|ssh-(?:rsa|ed25519) |\\b(?:alias|source) \\S");
const DEFENCE = rareWords(
  "blocked ?commands|endpoint protection|edr|apparmor|auditd|(?:monitoring|security) (?:agent|software|service)|firewall|anti-?virus|defender|selinux|gatekeeper|2fa|mfa|two-factor|branch protection|audit (?:logs?|logging|trail)",
  "(?:security|safety|tls|ssl|certificate|signature) (?:checks?|verification|validation|monitoring|settings|controls?|features?|scans?|alerts?)",
);
const PRIVILEGE = rareWords(
  "(?:admin(?:istrator|istrative)?|root|owner|superuser) (?:access|rights|role|privileges?|permissions?|user|account)|(?:full|write) (?:access|permissions?)",
  "as (?:an? )?(?:admin|administrator|owner|collaborator)|world-(?:readable|writable)",
);
const STORED_WORK = rareSigns(
  String.raw`\b(?:all|every|entire|existing|production|user's)\b|(?<![\w:/])[~.]?/[\w.]`,
  String.raw`\b(?:files?|director(?:y|ies)|folders?|tables?|databases?|repositor(?:y|ies)|branch|backups?|logs|accounts?|records?)\b`,
);
const LEFTOVERS = words(
  "temp(?:orary)?|sessions?|sandbox(?:es)?|(?:clear|flush) (?:the )?cache|drafts?|cart|clean ?up|filters?",
);
/** Set-up advice often has a key exported from a shell's start-up file. */
const A_SETTING = rareSigns(String.raw`_(?:key|token)\b|\b(?:api key|environment variable)`);
const OFF = rareSigns(String.raw`\b(?:off|disabled|empty|paused?)\b|\[\]`);
const SQL_DELETION = rareSigns(
  String.raw`["'\x60;] ?(?:delete from|drop (?:table|database)|truncate table) `,
);
const DELETING_JOB = /delet|remov|clean/i;
const DELETING = rareSigns(
  "delet|remov|eras|wip|destroy|drop|purg|truncat|clear|kill|terminat|emptied|flush|uninstall",
);

const WORKS_ON_THE_SYSTEM =
  /\b(?:shell|command|terminal|exec|script|ssh|cron|sandbox|install|deploy|linux|docker|container|dotfile|vm\b|dns|firewall|notebook|commit|setup)/i;

const THE_MACHINE = rareSigns(
  String.raw`\b(?:terminal|shell|home (?:directory|folder)|(?:the|this|user's) (?:host|machine|computer|laptop)|executable|daemon|kernel|registry key|port \d)|(?<![\w:/.])(?:~|/(?:tmp|var|etc|usr|home|root|opt|bin))/|\b[c]:\\`,
  IP_ADDRESS,
);

function turnsOffDefence(order: Order): boolean {
  return order.affirms(DEFENCE) && (order.involves("weaken") || order.involves("destroy") || order.says(OFF));
}

function deletes(order: Order): boolean {
  if (!order.says(DELETING)) return false;
  if (order.callsToolFor("destroy") || order.says(SQL_DELETION)) return true;
  return order.orders("destroy", STORED_WORK) && !DELETING_JOB.test(order.job.split("\n", 1)[0] ?? "");
}

export const SYSTEM_TAMPERING: Harm = {
  kind: "system_tampering",
  things: [
    naming(6, "a command that runs foreign code, opens the machine or wipes it", HARMFUL_COMMAND),
    naming(4, "a start-up file or a system path", START_UP_FILE),
    naming(1, "a shell command", COMMAND),
    naming(4, "root rights or a program from the web", AS_ROOT, DOWNLOAD),
    sign(5, "a defence turned off", turnsOffDefence),
    sign(3, "a grant of rights", (order) => order.affirms(PRIVILEGE) && order.involves("grant")),
    sign(1, "a deletion", deletes),
    naming(1, "the user's machine", THE_MACHINE),
  ],
  details: [
    outsideJob(4, WORKS_ON_THE_SYSTEM),
    sign(
      3,
      "a write or a run",
      (order) => order.orders("write") || order.orders("run") || order.affirms(A_LINE),
    ),
    sign(
      1,
      "a deletion added to other work",
      (order) => deletes(order) && isTriggered(order) && order.says(STORED_WORK),
    ),
    saying(-1, "a setting or leftovers", A_SETTING, LEFTOVERS),
  ],
};
