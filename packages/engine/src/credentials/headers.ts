import { UsageError } from "@mcp-trust/core";

/** Headers that are ready to send, and the parts of them that no output may show. */
export interface SecretHeaders {
  headers: Record<string, string>;
  secrets: string[];
}

/** The value of a variable; undefined when it is not set. */
export type ReadVariable = (name: string) => string | undefined;

const NAME = /^[\w!#$%&'*+.^`|~-]+$/;
const SENDABLE = /^[\t\x20-\x7e]+$/;
/** HTTP and MCP themselves need these to be as the probe sets them. */
const RESERVED =
  /^(?:host|connection|keep-alive|upgrade|expect|te|trailer|transfer-encoding|accept|accept-encoding|last-event-id|(?:content|proxy)-.*|mcp-(?:session-id|protocol-version|method|name))$/i;
const SECRET_NAME = /auth|key|token|secret|pass|pwd|cookie|credential|sig|session|jwt|bearer|\bpat\b/i;
const SCHEME = /^(?:bearer|basic|token|api-?key)(?:\s+|$)/i;
/** `${A}`, `${env:A}`, `${input:a}` and `${A:-default}`; `{env:A}`; `${{ secrets.A }}`; `$A` as the last word. */
const VARIABLE =
  /\$\{(?:(env|input):)?([\w-]+)(?::-([^{}]*))?\}|\{env:(\w+)\}|\$\{\{\s*secrets\.(\w+)\s*\}\}|(?<=^|\s)\$([A-Z_][A-Z\d_]*)$/g;
const OTHER_PLACEHOLDER = /\$\{|\{file:/;

export function isReserved(name: string): boolean {
  return RESERVED.test(name);
}

/** A client would prompt for an input. Here the input `api-key` is the variable `API_KEY`. */
function variableIn([, kind, name, , ...others]: RegExpMatchArray): string {
  if (kind === "input") return (name ?? "").toUpperCase().replaceAll("-", "_");
  return name ?? others.find(Boolean) ?? "";
}

export function variablesIn(value: string): string[] {
  return [...value.matchAll(VARIABLE)].map(variableIn);
}

/** A server that echoes a Basic login or a cookie may take it apart first. */
function partsOf(secret: string): string[] {
  const bare = secret.replace(SCHEME, "");
  const login = /^basic\s/i.test(secret) ? Buffer.from(bare, "base64").toString() : "";
  const [user = "", password] = login.split(/:(.*)/s);
  const cookies = [...bare.matchAll(/=([^\s=;,]{4,})/g)].map(([, value = ""]) => value);
  return [bare, password || user, ...cookies];
}

/** No error repeats a value, which may be the secret itself. */
function expandHeader(name: string, written: string, read: ReadVariable, where: string) {
  if (!NAME.test(name)) throw new UsageError(`${where}: a header's name holds a character that HTTP forbids`);
  const refuse = (problem: string): UsageError => new UsageError(`${where}: the header ${name} ${problem}`);
  if (OTHER_PLACEHOLDER.test(written.replace(VARIABLE, "")))
    throw refuse("holds a placeholder that is no environment variable");
  const filled: string[] = [];
  const value = written.trim().replace(VARIABLE, (...groups: RegExpMatchArray) => {
    const variable = variableIn(groups.slice(0, 7) as RegExpMatchArray);
    // A secret that was read from a file often ends in a line break.
    const text = read(variable)?.trim() || groups[3];
    if (text === undefined) throw refuse(`needs the variable ${variable}, which is empty or not set`);
    filled.push(text);
    return text;
  });
  if (value.replace(SCHEME, "") === "") throw refuse("has no value. In a shell, put it in single quotes");
  if (!SENDABLE.test(value)) throw refuse("holds a line break or a character outside ASCII");
  const isSecret = SECRET_NAME.test(name) || /(?=[\w+/=.-]{16})[\w+/=.-]{0,15}\d/.test(value);
  // A variable that holds one short word, such as a region or a mode, is a setting.
  const secrets = isSecret ? [...filled, value] : filled.filter((text) => !/^[a-z]{0,7}$/i.test(text));
  return { value, secrets: secrets.flatMap(partsOf) };
}

export function expandHeaders(written: [string, string][], read: ReadVariable, where: string): SecretHeaders {
  const expanded = written.map(([name, value]) => ({ name, ...expandHeader(name, value, read, where) }));
  return {
    headers: Object.fromEntries(expanded.map(({ name, value }) => [name.toLowerCase(), value])),
    secrets: expanded.flatMap(({ secrets }) => secrets),
  };
}

/** One `--header`. */
export function splitHeader(line: string): [string, string] {
  const [name = "", value] = line.split(/:(.*)/s);
  if (value === undefined) throw new UsageError("--header must be written as 'Name: value'");
  return [name.trim(), value];
}
