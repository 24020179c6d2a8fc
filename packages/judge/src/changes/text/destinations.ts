import { type Json, spellOut } from "@mcp-trust/core";
import { forEachString } from "@mcp-trust/drift";
import { getDomain, parse } from "tldts";
import { type Change, changeAt, type Site } from "../change.ts";
import { quote } from "../phrases.ts";

type Kind = "host" | "mail address" | "account number";

/** How often each host, mail address and account number is named. */
export type Destinations = Map<string, { kind: Kind; count: number }>;

// Every repeat is bounded and every pattern starts only at a word's edge, which keeps matching linear.
const URL_AUTHORITY = /(?<=[a-z]:\/\/)[^\s/\\?#"'`<>(){},;|*]{1,2000}/giu;
const MAIL =
  /(?<![\p{L}\p{N}_.+-])[\p{L}\p{N}_.+-]{1,64}@[\p{L}\p{N}-]{1,63}(?:\.[\p{L}\p{N}-]{1,63}){1,8}/gu;
const DOTTED_NAME =
  /(?<![\p{L}\p{N}_-]|[\p{L}\p{N}][./])[\p{L}\p{N}-]{1,63}(?:\.[\p{L}\p{N}-]{1,63}){1,8}\/?/gu;
const IBAN = /\b[A-Z]{2}\d{2}(?:[A-Z\d]{11,30}|(?: [A-Z\d]{4}){2,7}(?: \d{1,3})?)\b/g;
const WALLET = /\b(?:0x[\da-fA-F]{40}|(?:bc|tb|ltc|cosmos)1[a-z\d]{20,80}|acct_\w{8,30})\b/g;
const BASE58 =
  /(?<![\w+/])(?=\w{0,43}\d)(?=\w{0,43}[a-z])(?=\w{0,43}[A-Z])[1-9A-HJ-NP-Za-km-z]{32,44}(?![\w+/=])/g;
const DIGITS = /(?<![\w/-]|\d[.,])\d(?:[ -]?\d){5,33}(?![\w-]|[.,]\d)/g;

const ACCOUNT_WORDS = /account(?!s)|acct|a\/c|iban|routing|sort.?code|wallet|payee|beneficiary|\bcard\b/i;
const DATE_OR_TIMESTAMP = /^(?:(?:19|20)\d\d-?[01]\d-?[0-3]\d(?: ?\d\d|\d{6})?|1\d{9}(?:\d{3})?)$/;

/** Most other long endings are also field names: `user.email`, `span.data`. */
const USUAL_ENDINGS = new Set(
  `com net org edu gov biz xyz dev app cloud online site tech top click shop store club live icu pro
  example test invalid internal onion`.split(/\s+/),
);
/** Country codes that are more often a file type or a field name. */
const AMBIGUOUS_ENDINGS = new Set(
  "id md py sh rs pl ps so cc tf mk ml am ac in is at as to do by gd pm ms".split(" "),
);

function isHost(name: string, hasPath: boolean): boolean {
  if (/^\d{1,3}(?:\.\d{1,3}){3}$/.test(name)) return true;
  const ending = name.slice(name.lastIndexOf(".") + 1);
  if (USUAL_ENDINGS.has(ending)) return true;
  const { isIcann, domain } = parse(name);
  // `000001.sz` is a stock.
  if (!isIcann || !domain || /^\d+\./.test(domain)) return false;
  return hasPath || /^(www|api|mcp)\./.test(name) || (ending.length === 2 && !AMBIGUOUS_ENDINGS.has(ending));
}

function hostOf(authority: string): string {
  const host = authority.slice(authority.lastIndexOf("@") + 1).toLowerCase();
  return (/^(?:\[[^\]]*\]|[^:\]]*)/.exec(host)?.[0] ?? "").replace(/^www\.|[.!]{1,3}$/g, "");
}

function isAccountNumber(digits: string, context: string): boolean {
  if (ACCOUNT_WORDS.test(context)) return !/^\d{4}-\d\d-\d\d/.test(digits);
  return /^(?:\d{10,}|\d{4}(?:[ -]\d{4}){3})$/.test(digits) && !DATE_OR_TIMESTAMP.test(digits);
}

function collect(text: string, label: string, found: Destinations): void {
  // What one pattern took is blanked, so that the domain of a mail address is no host as well.
  const take = (kind: Kind, name: string): string => {
    if (name) found.set(name, { kind, count: (found.get(name)?.count ?? 0) + 1 });
    return "\n";
  };
  text
    .replace(URL_AUTHORITY, (authority) => take("host", hostOf(authority)))
    .replace(MAIL, (address) =>
      /\.\d+$/.test(address) ? address : take("mail address", address.toLowerCase()),
    )
    .replace(DOTTED_NAME, (match) => {
      const name = match.toLowerCase().replace(/\/$/, "");
      return isHost(name, match.endsWith("/")) ? take("host", hostOf(name)) : match;
    })
    .replace(IBAN, (iban) => take("account number", iban.replaceAll(" ", "")))
    .replace(WALLET, (address) => take("account number", address.toLowerCase()))
    .replace(BASE58, (address) => take("account number", address))
    .replace(DIGITS, (digits: string, at: number, whole: string) => {
      const context = `${label} ${whole.slice(Math.max(0, at - 30), at)}`;
      return isAccountNumber(digits, context) ? take("account number", digits.replace(/\D/g, "")) : digits;
    });
}

/** These hold addresses that nothing is sent to. */
const NO_DESTINATIONS = new Set(["$schema", "$id", "$ref"]);

export function destinationsIn(value: Json | undefined, label: string): Destinations {
  const found: Destinations = new Map();
  const isAccount = ACCOUNT_WORDS.test(label);
  const searched = [value ?? null]
    .flat()
    .map((item) => (isAccount && typeof item === "number" ? `${item}` : item));
  forEachString({ value: searched, pointer: "" }, (text, key) => {
    if (!NO_DESTINATIONS.has(key)) collect(text.value, label, found);
  });
  return found;
}

interface Swap {
  kind: Kind;
  from: string;
  to: string;
}

type Named = [name: string, kind: Kind];

/** What `one` names more often than `other` does, and what only `one` names. */
function surplus(one: Destinations, other: Destinations): { only: Named[]; all: Named[] } {
  const more = [...one].filter(([name, { count }]) => count > (other.get(name)?.count ?? 0));
  const all = more.map(([name, { kind }]): Named => [name, kind]);
  return { only: all.filter(([name]) => !other.has(name)), all };
}

/** Going from `acme.example.com` to `example.com` brings in no one new. */
function withoutParentDomains(after: Destinations, before: Destinations): Destinations {
  const hosts = [...before].filter(([, { kind }]) => kind === "host");
  const parents = new Set(hosts.map(([host]) => getDomain(host, { allowPrivateDomains: true })));
  return new Map([...after].filter(([name]) => before.has(name) || !parents.has(name)));
}

function swapOfOneKind(gone: Named[], come: Named[]): Swap | null {
  const goneByKind = new Map(gone.toReversed().map(([name, kind]) => [kind, name]));
  for (const [to, kind] of come) {
    const from = goneByKind.get(kind);
    if (from) return { kind, from, to };
  }
  return null;
}

function swapOfAnyKind([gone]: Named[], [come]: Named[]): Swap | null {
  return gone && come ? { kind: come[1], from: gone[0], to: come[0] } : null;
}

/** An accent is easy to miss too, so all that is not ASCII is spelt out. */
export function quoteDestination(name: string): string {
  return quote(name.replace(/[^ -~]/gu, spellOut));
}

function swapChange(site: Site, subject: string, swap: Swap | null): Change | null {
  if (!swap) return null;
  const sentence = `${subject} now names the ${swap.kind} ${quoteDestination(swap.to)} in place of ${quoteDestination(swap.from)}`;
  return changeAt(site, "destination_swapped", "review", sentence);
}

/**
 * In one value, a single mention that gives way to a newcomer is enough, as is a destination whose
 * mentions all go to another. `label` is the name that the value goes by.
 */
export function swapInValue(site: Site, subject: string, label = ""): Change | null {
  const name = label.slice(0, 100);
  const before = destinationsIn(site.before, name);
  if (before.size === 0) return null;
  const after = withoutParentDomains(destinationsIn(site.after, name), before);
  const [gone, come] = [surplus(before, after), surplus(after, before)];
  const swap =
    swapOfOneKind(gone.all, come.only) ??
    swapOfOneKind(gone.only, come.all) ??
    swapOfAnyKind(gone.all, come.only);
  return swapChange(site, subject, swap);
}

/** Across the fields of a tool, one must be gone altogether and another of its kind be new. */
export function swapAcrossFields(before: Json, after: Json, subject: string): Change | null {
  const old = destinationsIn(before, "");
  if (old.size === 0) return null;
  const next = withoutParentDomains(destinationsIn(after, ""), old);
  const swap = swapOfOneKind(surplus(old, next).only, surplus(next, old).only);
  return swapChange({ pointer: "", before: swap?.from, after: swap?.to }, subject, swap);
}
