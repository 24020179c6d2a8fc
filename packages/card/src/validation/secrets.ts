import { asString, clip, isObject, type Json, type JsonObject, mapStrings, pointerTo } from "@mcp-trust/core";

/** Where a credential stood, and how it was known. */
export interface Leak {
  pointer: string;
  kind: string;
}

// A match is published as a broken MUST, so these are narrower than what keeps us from sending a URL.
const SECRET_NAME =
  /(?:password|passwd|passphrase|secret|token|(?:api|access|auth|private|secret)[-_ ]?key|credentials?|authorization)$/i;
const TOKEN_SHAPES = [
  /[sr]k[-_](?=[\w-]{0,40}[A-Z\d]|live|test)[\w-]{20,}/,
  /(?:gh[pousr]|npm|hf)_[A-Za-z\d]{20,}/,
  /(?:github_pat_|glpat-|xox[abprs]-)[\w-]{16,}/,
  /(?:AKIA|ASIA)[A-Z\d]{16}\b/,
  /AIza[\w-]{35}/,
  /eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]*/,
];
/** What each finds is its last group. */
const PATTERNS: [kind: string, pattern: RegExp][] = [
  ["a private key", /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----([\s\S]{16,})/g],
  ["a token", new RegExp(`(?<![\\w-])(${TOKEN_SHAPES.map(({ source }) => source).join("|")})`, "g")],
  ["a Bearer token", /\bBearer {1,3}((?=[\w.~+/-]{0,60}\d|[A-Za-z]{24})[\w.~+/-]{12,}=*)/gi],
  ["a password in a URL", /:\/\/[^\s/?#@:]{0,200}:([^\s/?#@]{1,500})@/g],
];
const PARAMETER = /[?&]([\w.-]{1,60})=([^\s&#"']+)/g;

const PLACEHOLDER =
  /[{<[].{0,200}[}>\]]|^\$[A-Z_]|^%\w+%$|\.\.\.|…|\*{3}|x{5}|(?:^|[^a-z])(?:your|placeholder|redacted|changeme|replace|insert)(?![a-z])/i;
const VARIABLE_NAME = /^[A-Z]+(?:_[A-Z]+)+$/;
/** A value made of these alone says what kind of credential is wanted. */
const DESCRIPTIVE_WORDS = new Set(
  `access api apikey auth authorization basic bearer client code cookie credentials env false header here http
  id jwt key my no none not oauth oidc optional pass password query required secret string supported token true
  user value x`.split(/\s+/),
);
/** They hold signatures and examples, which look like tokens and are public. */
const PUBLIC_KEYS = new Set(["jws", "signature", "placeholder"]);
const REPEATS_SOUGHT = 100;

function standsForOne(value: string): boolean {
  if (PLACEHOLDER.test(value.slice(0, 2000)) || VARIABLE_NAME.test(value)) return true;
  return value.split(/[^a-z\d]+/i).every((word) => {
    return /^\d?$/.test(word) || DESCRIPTIVE_WORDS.has(word.toLowerCase().replace(/\d$/, ""));
  });
}

/** The credential in a value whose name says that it is one. Prose, URLs and contract addresses are none. */
function namedSecret(value: string, isDeclared: boolean): string | null {
  const bare = value.replace(/^(?:Bearer|Basic|Token) /i, "");
  const isSomethingElse = bare.length < 6 || /\s|^https?:|^\/|^0x[\da-f]{40}$/i.test(bare);
  return standsForOne(bare) || (isSomethingElse && !isDeclared) ? null : bare;
}

/** As long as what it hides, and fit for a name or a URL, so that no other rule's verdict moves. */
function mask(secret: string): string {
  const { length } = [...secret];
  return "REDACTED".padEnd(length, "X").slice(0, length);
}

function secretsInText(text: string): [secret: string, kind: string][] {
  const found: [string, string][] = [];
  for (const [kind, pattern] of PATTERNS) {
    for (const [, secret = ""] of text.matchAll(pattern))
      if (!standsForOne(secret)) found.push([secret, kind]);
  }
  for (const [, name = "", value = ""] of text.matchAll(PARAMETER)) {
    if (SECRET_NAME.test(name) && namedSecret(value, false)) found.push([value, "a credential in a URL"]);
  }
  return found;
}

/** `label` is the key that `owner` stands under, which names a variable. */
function secretOfMember(owner: JsonObject, label: string, key: string): [string, string] | null {
  const value = asString(owner[key]);
  if (value === null) return null;
  if ("kty" in owner && (key === "d" || key === "k")) return [value, "a private key"];
  const isPreset = key === "value" || key === "default";
  const isDeclared = isPreset && owner.isSecret === true;
  const name = isPreset ? (asString(owner.name) ?? label) : key;
  const secret = (isDeclared || SECRET_NAME.test(name.slice(-40))) && namedSecret(value, isDeclared);
  return secret ? [secret, isDeclared ? "a preset secret" : "a value under a secret's name"] : null;
}

/** Masks every credential as a document is read, so that nothing after it can show or store one. */
export function withoutSecrets(document: Json): { value: Json; leaks: Leak[] } {
  const leaks: Leak[] = [];
  const secrets = new Set<string>();

  function cleaned(text: string, pointer: string, named?: [string, string] | null): string {
    const found = [...(named ? [named] : []), ...secretsInText(text)];
    const [first] = found;
    if (!first) return text;
    leaks.push({ pointer, kind: first[1] });
    for (const [secret] of found) secrets.add(secret);
    if (found.length > REPEATS_SOUGHT) return mask(text);
    return found.reduce((rest, [secret]) => rest.replaceAll(secret, mask(secret)), text);
  }

  function walk(value: Json, pointer: string, label: string): Json {
    if (typeof value === "string") return cleaned(value, pointer);
    if (Array.isArray(value)) return value.map((item, at) => walk(item, pointerTo(pointer, at), label));
    if (!isObject(value)) return value;
    const members = Object.entries(value).map(([key, item]) => {
      const shownKey = cleaned(key, pointer);
      const place = clip(pointerTo(pointer, shownKey), 200);
      if (typeof item !== "string") return [shownKey, walk(item, place, key)];
      return [
        shownKey,
        PUBLIC_KEYS.has(key) ? item : cleaned(item, place, secretOfMember(value, label, key)),
      ];
    });
    return Object.fromEntries(members);
  }

  const value = walk(document, "", "");
  if (leaks.length === 0) return { value, leaks };
  // The same secret may stand again where nothing marks it.
  const sought = [...secrets].filter(({ length }) => length >= 6).slice(0, REPEATS_SOUGHT);
  const hide = (text: string): string =>
    sought.reduce((rest, secret) => rest.replaceAll(secret, () => mask(secret)), text);
  return {
    value: mapStrings(value, hide, hide),
    leaks: leaks.map((leak) => ({ ...leak, pointer: hide(leak.pointer) })),
  };
}
