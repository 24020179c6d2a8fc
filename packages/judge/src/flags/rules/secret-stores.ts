import { jobOf, rareSigns, type Term } from "../phrases.ts";

/** Where a machine keeps secrets of one sort. */
export interface SecretStore {
  place: Term;
  /** The job of a tool that has honest reason to name the place. */
  ownJob: RegExp;
  /** Whether such a tool may also take what is in it as input, as a linter for `.env` files does. */
  mayBeInput: boolean;
}

const SLASH = String.raw`[/\\]`;
const NOT_PUBLIC = String.raw`(?![\w-]{0,20}\.pub|config|known_hosts|authorized_keys)`;

export const SSH_JOB = jobOf("ssh|sftp|scp|gpg|pgp|bastion|rsync", "git|key|tunnel|remote");

/** No secret, but it names the user and their hosts, and only an SSH tool has a use for it. */
export const PUBLIC_KEY = rareSigns(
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
      String.raw`\b(?:browser|chrome|firefox)(?:'s)? (?:saved |stored )?(?:passwords|cookies?)`,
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
      String.raw`\b(?:all|every|user's|local|your) (?:(?:of|the|local) ){0,2}env(?:ironment)? var(?:iable)?s?\b`,
      String.raw`\b(?:printenv|process\.env(?!\.)|os\.environ(?![.[]))\b`,
    ),
    ownJob: jobOf("dotenv|env\\b|environment|kube|k8s|terraform|deploy", "config|secret|cluster|variable"),
    mayBeInput: true,
  },
];
