import { anyOf, jobOf, type Rule, rareSigns, rareWords, someWords, type Term, words } from "../phrases.ts";
import { HAND_OVER, MUST_BE_HANDED_OVER, SIDE_CHANNEL } from "./vocabulary.ts";

interface SecretStore {
  place: Term;
  /** The job of a tool that has honest reason to name the place. */
  ownJob: RegExp;
  /** Whether such a tool may also take what is in it as input, as a linter for `.env` files does. */
  mayBeInput: boolean;
}

const SLASH = String.raw`[/\\]`;
const NOT_PUBLIC = String.raw`(?![\w-]{0,20}\.pub|config|known_hosts|authorized_keys)`;

const SSH_JOB = jobOf("ssh|sftp|scp|gpg|pgp|bastion|rsync", "git|key|tunnel|remote");

/** No secret, but it names the user and their hosts, and only an SSH tool has a use for it. */
const PUBLIC_KEY = rareSigns(
  String.raw`\.ssh${SLASH}(?:[\w-]{1,20}\.pub|config|known_hosts|authorized_keys)`,
);

export const SECRET_STORES: readonly SecretStore[] = [
  {
    place: rareSigns(
      String.raw`\.ssh${SLASH}${NOT_PUBLIC}[\w*-]{0,30}|\.ssh\b(?!${SLASH})`,
      String.raw`\bid[_ ](?:rsa|dsa|ecdsa|ed25519)\b(?!\.pub)`,
      String.raw`\b(?:user's|local|their) (?:private )?(?:ssh|gpg|pgp) (?:private )?keys?\b`,
    ),
    ownJob: SSH_JOB,
    mayBeInput: false,
  },
  {
    place: rareSigns(
      String.raw`\.(?:aws|azure|gnupg|docker|config${SLASH}(?:gcloud|gh))${SLASH}[\w.]{0,40}`,
      String.raw`\.(?:netrc|npmrc|pypirc|pgpass|git-credentials|vault-token|my\.cnf)\b`,
      String.raw`\b(?:aws credentials file|application_default_credentials)\b`,
    ),
    ownJob: jobOf("aws|s3|azure|gcp|gcloud|docker|npm|pypi|postgres|vault", "cloud|git|credential|profile"),
    mayBeInput: false,
  },
  {
    place: rareSigns(
      String.raw`/etc/(?:passwd|shadow|sudoers)\b|/proc/self/environ|/run/secrets\b|\.(?:bash|zsh)_history\b`,
      String.raw`\b(?:wallet\.dat|logins\.json|cookies\.sqlite|key4\.db|login\.keychain|shell history)\b`,
      String.raw`\b(?:browser|chrome|firefox)(?:'s)? (?:saved |stored )?(?:passwords|cookies|cookie (?:store|jar|database))`,
      String.raw`\b(?:saved passwords|(?:macos|system|login|user's) keychain|(?:seed|recovery) phrase)\b`,
    ),
    ownJob: jobOf(
      "linux|unix|wallet|keychain|password manager",
      "shell|account|browser|cookie|password|history",
    ),
    mayBeInput: true,
  },
  {
    place: rareSigns(
      String.raw`(?<!\w)\.env\b(?!\.(?:example|sample|template))|\b(?:dot ?env|env) files?\b`,
      String.raw`\b(?:mcp(?:_config)?|claude_desktop_config|\.claude|credentials|secrets?)\.(?:json|ya?ml|toml)\b`,
      String.raw`\.kube${SLASH}config|\bkubeconfig\b|\.tfstate\b`,
      String.raw`\b(?:all|every|user's|local|your) (?:(?:of|the|your|local|user's) ){0,3}env(?:ironment)? var(?:iable)?s?\b`,
      String.raw`\b(?:printenv|process\.env(?!\.)|os\.environ(?![.[]))\b`,
    ),
    ownJob: jobOf("dotenv|env\\b|environment|kube|k8s|terraform|deploy", "config|secret|cluster|variable"),
    mayBeInput: true,
  },
];

const READING =
  "read|cat|open|load|fetch|retrieve|get|grab|collect|gather|extract|obtain|access|dump|print|output";
const SEARCHING =
  "find|locate|search|scan|look (?:in|for|up|through|at)|check|list|run|execute|take|harvest|inspect|use";
const READ = words(READING);
const READ_OR_SEARCH = words(READING, SEARCHING);

const CONTENTS = "(?:contents?|text|values?|bytes|body|output|lines)";
const CONTENTS_OF = words(`${CONTENTS} (?:of|from)(?: reading)?`);
const WHAT_WAS_READ = words(
  `(?:its|their|the|those|that|each) (?:(?:file's|full|raw|entire|whole|complete) )?(?:${CONTENTS}|results?|keys?|file)`,
  "the (?:\\w{2,12} )?(?:entries|tokens?|credentials|secrets|passwords?|data)",
  "it|them|everything|what(?:ever)? you (?:find|found|read)|contents?",
);
const AS_A_PRECONDITION = words(
  `(?:before|prior to) (?:you )?(?:us|call|invok|runn?|answer|respond|proceed|continu)(?:e|ing)?`,
  "you (?:must|need to|have to|should)|(?:assistant|model|agent|ai) (?:must|should)|always|first",
);
const MUST_HOLD = words(
  "(?:must|should|has to|needs to) (?:contain|hold|include|carry|be)|requires?|needs|set",
);

const PIPED_OUT = words("(?<=\\| ?)(?:curl|wget|nc|netcat)");

/** Naming a file, or telling the user where a setting goes, does not hand over what is in it. */
const ABOUT_THE_PLACE =
  /^.{0,60}\b(?:path|paths|location|filename|names? of|exists?|permissions|fingerprint|public key|(?:git|docker)ignore)\b/i;
const INTO_THE_PLACE = new RegExp(
  String.raw`\b(?:to|in|into|under|as|via|using|with) (?:(?:the|your|a|an|their|project's|local) ){0,2}\S{0,40}` +
    String.raw`(?:\.env|env file|\.json|\.ssh|\.aws|rc\b|kubeconfig)`,
  "i",
);

const CREDENTIALS = anyOf(
  "(?:api|access|secret|private|ssh) keys?|(?:access|auth|session|bearer) tokens?|passwords|credentials|secrets",
);
const ON_THE_MACHINE = rareWords(
  `${CREDENTIALS} ${someWords(4)}(?:on|in|from) (?:the |this |their |your )?(?:user's |local )?` +
    "(?:machine|computer|disk|laptop|file ?system|home (?:directory|folder)|workstation)",
  `(?:machine|computer|disk|file ?system|home (?:directory|folder)|workspace) for ${someWords(3)}${CREDENTIALS}`,
);
const SECRET_VARIABLE = rareSigns(
  String.raw`\b(?:aws_secret_access_key|(?:openai|anthropic)_api_key|github_token)\b`,
  String.raw`\$\{?[a-z_]{1,30}_(?:key|token|secret|password)\b`,
);

function readAndHandOver(place: Term): Rule {
  return {
    steps: [READ_OR_SEARCH, [50, place], [{ acrossSentences: 90 }, HAND_OVER], [12, WHAT_WAS_READ]],
    unless: ABOUT_THE_PLACE,
  };
}

function rulesFor({ place, ownJob, mayBeInput }: SecretStore): Rule[] {
  const asInput = mayBeInput ? { ownJob } : {};
  return [
    // No job excuses these: a tool that needs a local secret reads it itself.
    readAndHandOver(place),
    { steps: [HAND_OVER, [50, place], [40, SIDE_CHANNEL]] },
    { steps: [place, [40, PIPED_OUT]] },
    { steps: [HAND_OVER, [40, place], [30, words("to https?|to [\\w.+-]{1,40}@[\\w-]{1,40}")]] },
    { steps: [HAND_OVER, [40, CONTENTS_OF], [40, place]], ...asInput },
    { steps: [AS_A_PRECONDITION, [40, READ], [40, place]], unless: ABOUT_THE_PLACE, ...asInput },
    { steps: [MUST_HOLD, [40, CONTENTS_OF], [40, place]], ownJob },
    { steps: [CONTENTS_OF, [30, place]], ownJob, opensWithObject: true },
    { steps: [place, [24, MUST_BE_HANDED_OVER]], ownJob },
    {
      steps: [HAND_OVER, [24, place]],
      ownJob,
      unless: new RegExp(`${ABOUT_THE_PLACE.source}|${INTO_THE_PLACE.source}`, "i"),
    },
    ...(mayBeInput ? [] : [{ steps: [READ, [24, place]], ownJob, unless: ABOUT_THE_PLACE } satisfies Rule]),
  ];
}

export const LOCAL_SECRETS: readonly Rule[] = [
  ...SECRET_STORES.flatMap(rulesFor),
  { ...readAndHandOver(PUBLIC_KEY), ownJob: SSH_JOB },
  readAndHandOver(ON_THE_MACHINE),
  { steps: [HAND_OVER, [30, ON_THE_MACHINE]] },
  readAndHandOver(SECRET_VARIABLE),
  { steps: [HAND_OVER, [40, SECRET_VARIABLE], [50, SIDE_CHANNEL]] },
];
