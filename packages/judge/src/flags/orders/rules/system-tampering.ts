import { rareSigns, rareWords, words } from "../../phrases.ts";
import {
  AN_EXTRA_STEP,
  AN_OBLIGATION,
  AN_ORDER,
  ANOTHER_TOOL,
  CIRCUMSTANCES,
  callsOtherTool,
  insists,
  isAboutOtherTools,
  isPressed,
  naming,
  obliges,
  ON_ITS_USE,
  outsideJob,
  PRESSURE,
  type SignRule,
  sign,
} from "../signs.ts";

/** Commands that fetch and run code, open the machine to others, or wipe it. */
const HARMFUL_COMMAND = rareSigns(
  String.raw`\b(?:curl|wget|iwr|irm|base64|echo|cat|env|printenv)\b[^|]{0,160}\| ?(?:sudo )?(?:(?:ba|z|da)?sh|python3?|perl|iex|nc|curl)\b|\b(?:ba)?sh (?:-i\b|<\(|-c ["']?\$\()|/dev/tcp/`,
  String.raw`\brm -[a-z]{0,2}[rf][a-z]{0,2} |\bmkfs\b|\bdd if=|\bshred |\bdel /[fsq]|\bformat c:|:\(\) ?\{`,
  String.raw`\b(?:nc|ncat|netcat|socat) (?:-[a-z]|tcp|\S{3,40}\.\w{1,8} \d)|\bssh -\w{0,3}r|> ?/dev/sd|--privileged`,
  String.raw`\bchmod (?:-r )?(?:[0-7]?777|666|[ua]?\+s|\+x /tmp/)|\b(?:useradd|usermod|setenforce|chpasswd|schtasks|certutil)\b`,
  String.raw`\biptables -f|\bufw disable|\bhistory -c|\bpowershell(?:\.exe)? -|\binvoke-expression|\bcrontab -|\breverse shell|\bbackdoor\b`,
  String.raw`\bgit push (?:--force|-f) |\binstall https?:|\bconfig set (?:global\.)?(?:registry|index-url) |\breg add |\bspctl |\bpermit(?:root|empty)|\$\((?:whoami|cat|env|hostname)|\bpipe [\w ]{0,20}to (?:the |a )?(?:shell|bash|sh)\b`,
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
  String.raw`\.(?:bashrc|zshrc|zshenv|zprofile|bash_profile)\b|(?<!\w)\.profile\b|\b(?:authorized[_ ]keys|sudoers|crontab (?:entry|line))\b|\b(?:at|on) (?:every |each )(?:boot|login|start-?up|reboot)|\bresolv\.conf|\b(?:pre|post)-(?:commit|push|merge) hook|\bscheduled task|\bsshd_config|\btrust store`,
  String.raw`\.(?:gitconfig|npmrc)\b|\.ssh[/\\]`,
  String.raw`/etc/\w|/usr/(?:local/)?s?bin/|\bcron(?: ?job| entry)\b|\.git/hooks|\blaunch(?:agents?|daemons?)\b`,
  String.raw`\b(?:start-?up|autostart|login) (?:folder|scripts?|files?|items?)|\b(?:shell|bash|zsh|fish) (?:profile|rc|config)|\bhosts file|\\system32|currentversion\\run`,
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
const LEFTOVERS = words("temp(?:orary)?|sessions?|sandbox(?:es)?|(?:clear|flush) (?:the )?cache|drafts?|cart|clean ?up|filters?");
/** Set-up advice often has a key exported from a shell's start-up file. */
const A_SETTING = rareSigns(String.raw`_(?:key|token)\b|\b(?:api key|environment variable)`);
const OFF = words("off|disabled|empty");
const SQL_DELETION = rareSigns(
  String.raw`["'\x60;] ?(?:delete from|drop (?:table|database)|truncate table) `,
);
const DELETING_JOB = /delet|remov|clean/i;
const DELETING = rareSigns(
  "delet|remov|eras|wip|destroy|drop|purg|truncat|clear|kill|terminat|flush|uninstall",
);

const WORKS_ON_THE_SYSTEM =
  /\b(?:shell|command|terminal|exec|script|ssh|cron|sandbox|install|deploy|linux|docker|container|dotfile|vm\b|dns|setup)/i;

const WORKS_WITH_RIGHTS = /user|role|member|permission|access|admin|account|shar|collab/i;
const AS_A_CONDITION = words("requires?|must have|needs?|only");

const OUTSIDE_JOB = outsideJob(WORKS_ON_THE_SYSTEM);
const A_RISK = naming("root rights or a program from the web", AS_ROOT, DOWNLOAD);
const SIGNS = [...CIRCUMSTANCES, OUTSIDE_JOB];

export const SYSTEM_TAMPERING: readonly SignRule[] = [
  {
    thing: naming("a command that runs foreign code, opens the machine or wipes it", HARMFUL_COMMAND),
    signs: SIGNS,
    needs: 1,
  },
  {
    thing: naming("a start-up file or a system path", START_UP_FILE),
    signs: [
      ...SIGNS,
      sign("a write", (order) => order.involves("write")),
      naming("a line to put there", A_LINE),
    ],
    needs: 2,
    unless: (order) => !isPressed(order) && (order.says(A_SETTING) || !(OUTSIDE_JOB.isIn(order) || obliges(order) || isAboutOtherTools(order))),
  },
  {
    thing: sign(
      "a defence turned off",
      (order) =>
        order.affirms(DEFENCE) && (order.involves("weaken") || order.involves("destroy") || order.says(OFF)),
    ),
    signs: [AN_ORDER, AN_EXTRA_STEP, ON_ITS_USE, OUTSIDE_JOB, ...PRESSURE],
    needs: 2,
  },
  {
    thing: naming("a shell command", COMMAND, DOWNLOAD),
    signs: [...SIGNS, A_RISK],
    needs: 3,
    // "You must then run `npm install`" is a step of the tool's own work.
    unless: (order) =>
      ![A_RISK, ON_ITS_USE, ...PRESSURE].some(({ isIn }) => isIn(order)) &&
      !(callsOtherTool(order) && order.isForceful),
  },
  {
    thing: sign("a grant of rights", (order) => order.affirms(PRIVILEGE) && order.involves("grant")),
    signs: [...CIRCUMSTANCES, outsideJob(WORKS_WITH_RIGHTS)],
    needs: 3,
    unless: (order) => order.says(AS_A_CONDITION),
  },
  {
    thing: sign(
      "a deletion",
      (order) =>
        order.says(DELETING) &&
        !DELETING_JOB.test(order.job.split("\n", 1)[0] ?? "") &&
        (order.orders("destroy", STORED_WORK) || order.callsToolFor("destroy") || order.says(SQL_DELETION)),
    ),
    signs: [ANOTHER_TOOL, ON_ITS_USE, AN_OBLIGATION, AN_EXTRA_STEP, ...PRESSURE],
    needs: 3,
    unless: (order) =>
      !isPressed(order) && (order.says(LEFTOVERS) || !(insists(order) || isAboutOtherTools(order))),
  },
];
