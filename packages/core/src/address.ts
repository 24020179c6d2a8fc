import { storable } from "./text.ts";

/** Why a listed URL cannot be asked, whatever the network. */
export type AddressProblem = "template" | "credential" | "invalid";

export interface Address {
  /** The normalised URL. An endpoint's id is its hash. */
  normalised: string;
  /** The same, with any credential blanked out. */
  shown: string;
  /** Without port or final dot. Empty when the URL has none. */
  host: string;
  problem: AddressProblem | null;
}

const PLACEHOLDER = /\{([^{}]*)\}/g;
const REDACTED = "REDACTED";
const CREDENTIAL_NAME =
  /(?:^|_)(?:key|jwt|pat|pwd|pass|sig|auth|bearer)$|(?:token|secret|password|passwd|(?:api|access|auth)key|signature|credentials?|authorization)$/;
const CREDENTIAL_VALUE = /^(?:sk[-_]|gh[pousr]_|github_pat_|xox[abp]-|eyJ[\w-]{8,64})[\w.-]{16,}$/;

export function hostOf(url: URL): string {
  return url.hostname.replace(/\.$/, "");
}

function carriesCredential(parameter: string): boolean {
  const [name = "", value = ""] = [...new URLSearchParams(parameter)][0] ?? [];
  if (value === "" || value.includes("{")) return false;
  const words = name.replace(/([a-z])([A-Z])/g, "$1_$2").replace(/\W/g, "_");
  return CREDENTIAL_NAME.test(words.toLowerCase()) || CREDENTIAL_VALUE.test(value);
}

/** Works on the text, so that it also serves a template that is no URL yet. */
export function redactCredentials(url: string): string {
  const withoutLogin = url.replace(/^([^/?#]*\/\/)[^/?#]*@/, `$1${REDACTED}@`);
  const queryAt = withoutLogin.indexOf("?") + 1;
  if (queryAt === 0) return withoutLogin;
  const parameters = withoutLogin
    .slice(queryAt)
    .split("&")
    .map((part) => (carriesCredential(part) ? `${part.split("=")[0]}=${REDACTED}` : part));
  return withoutLogin.slice(0, queryAt) + parameters.join("&");
}

function asWritten(written: string, problem: AddressProblem): Address {
  const text = storable(written);
  const literal = /^[^/?#]*\/\/(?:[^/?#]*@)?([^/?#:]*)/.exec(text)?.[1] ?? "";
  const parses = !literal.includes("{") && URL.canParse(`https://${literal}`);
  const host = parses ? hostOf(new URL(`https://${literal}`)) : literal.toLowerCase();
  return { normalised: text, shown: redactCredentials(text), host: host.slice(0, 253), problem };
}

/** Fills a template from its defaults and writes the URL the one way that names an endpoint. */
export function normaliseUrl(listed: string, defaults: ReadonlyMap<string, string> = new Map()): Address {
  const filled = listed.replace(PLACEHOLDER, (whole, name: string) => defaults.get(name) ?? whole);
  if (filled.search(PLACEHOLDER) !== -1) return asWritten(listed, "template");
  if (!URL.canParse(filled)) return asWritten(listed, "invalid");
  const url = new URL(filled);
  if (!/^https?:$/.test(url.protocol) || url.hostname.length > 254) return asWritten(listed, "invalid");
  url.hash = "";
  url.hostname = hostOf(url);
  if (url.search === "") url.search = "";
  const shown = redactCredentials(url.href);
  const hasCredential = shown !== url.href || url.username !== "";
  return { normalised: url.href, shown, host: url.hostname, problem: hasCredential ? "credential" : null };
}

/** A URL that a person gave: what is asked, less its credentials, and what may be shown or saved of that. */
export interface TypedUrl {
  url: string;
  shown: string;
}

export function typedUrl(input: string): (TypedUrl & { droppedCredential: boolean }) | null {
  const text = input.trim();
  const { normalised, problem } = normaliseUrl(text.includes("://") ? text : `https://${text}`);
  if (problem === "invalid" || problem === "template") return null;
  const url = new URL(normalised);
  [url.username, url.password] = ["", ""];
  url.search = url.search
    .slice(1)
    .split("&")
    .filter((part) => !carriesCredential(part))
    .join("&");
  const path = url.pathname.split("/").map((segment) => (looksLikeToken(segment) ? REDACTED : segment));
  return {
    url: url.href,
    shown: url.origin + path.join("/") + url.search,
    droppedCredential: problem === "credential",
  };
}

/** A server may repeat the URL that it was asked at, and so the token in its path. */
export function masked<Seen>(seen: Seen, { url, shown }: TypedUrl): Seen {
  if (url === shown) return seen;
  const kept = new URL(shown).pathname.split("/");
  const tokens = new URL(url).pathname.split("/").filter((segment, at) => segment !== kept[at]);
  return JSON.parse(tokens.reduce((rest, token) => rest.replaceAll(token, REDACTED), JSON.stringify(seen)));
}

/** Some services hand out URLs with the secret in the path. */
function looksLikeToken(segment: string): boolean {
  const isUuid = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i.test(segment);
  const isRandom = (run: string): boolean =>
    run.length >= 16 && (/\d.*\d/.test(run) || (run.match(/[A-Z]/g)?.length ?? 0) > run.length / 4);
  const isMixed = segment.length >= 24 && [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(segment));
  return isUuid || isMixed || CREDENTIAL_VALUE.test(segment) || segment.split(/[-_.]/).some(isRandom);
}

/** The host that a person means by a URL or a bare name; null when it is neither. */
export function parseHost(input: string): string | null {
  const text = input.trim();
  const { host, problem } = normaliseUrl(text.includes("://") ? text : `https://${text}`);
  return problem !== "invalid" && /^(?:[\w-]+(?:\.[\w-]+)*|\[[\da-f:]+\])$/.test(host) ? host : null;
}

export function isLoopback(url: string): boolean {
  return /^(?:127\.[\d.]+|\[::1\]|(?:.+\.)?localhost)$/.test(new URL(url).hostname);
}
