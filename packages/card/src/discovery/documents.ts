import { asString, decodeText, isObject, type JsonObject, tryParseJson } from "@mcp-trust/core";
import { type Body, type Fetched, type Head, type Miss, objectIn } from "../seen.ts";
import { CARD_TYPE, CATALOG_TYPE, mediaTypeOf } from "../standard.ts";
import { withoutSecrets } from "../validation/secrets.ts";

type Answered = Head & { body: Body };

export function bodyOf(bytes: Uint8Array, head: Head): Body {
  const text = decodeText(bytes);
  const value = tryParseJson(text);
  const isUtf16 = value !== undefined && bytes.includes(0);
  if (isUtf16) return { kind: "malformed", problem: "it is UTF-16, which clients do not read" };
  if (value !== undefined) return { kind: "json", ...withoutSecrets(value) };
  const isPage = /^\s*</.test(text) || mediaTypeOf(head.headers["content-type"]) === "text/html";
  return isPage ? { kind: "page" } : { kind: "malformed", problem: "it is not JSON, or is nested too deep" };
}

export function hasDocument(fetched: Fetched): fetched is Answered {
  return "status" in fetched && (fetched.body.kind === "json" || fetched.body.kind === "malformed");
}

const hasAny = (value: JsonObject, ...keys: string[]): boolean => keys.some((key) => key in value);
const isStatusReply = (value: JsonObject): boolean => hasAny(value, "jsonrpc", "error", "status", "ok");

export function looksLikeCatalog(value: JsonObject): boolean {
  return hasAny(value, "specVersion", "entries");
}

function looksLikeCard(value: JsonObject): boolean {
  if (asString(value.$schema)?.includes("server-card")) return true;
  const name = asString(value.name);
  const isNamed = name !== null && (name.includes("/") || hasAny(value, "description", "tools"));
  return !isStatusReply(value) && (isNamed || hasAny(value, "remotes", "serverInfo"));
}

/** Catch-all routes answer every path with `{}` or a status, so at a guessed URL the content must tell. */
function isThere(fetched: Answered, ownType: string, looksRight: (value: JsonObject) => boolean): boolean {
  const type = mediaTypeOf(fetched.headers["content-type"]);
  const value = objectIn(fetched.body);
  if (type === ownType) return true;
  return value ? looksRight(value) : fetched.body.kind === "malformed" && type === "application/json";
}

export function holdsCard(fetched: Fetched): fetched is Answered {
  return hasDocument(fetched) && isThere(fetched, CARD_TYPE, looksLikeCard);
}

export function holdsDraftCard(fetched: Fetched): boolean {
  const looksRight = (value: JsonObject): boolean =>
    looksLikeCard(value) || hasAny(value, "servers", "mcpServers", "mcpVersion");
  return hasDocument(fetched) && isThere(fetched, CARD_TYPE, looksRight);
}

/** A list of things in a format of its own, at the catalog's path, was meant as a catalog too. */
export function holdsCatalog(fetched: Fetched): fetched is Answered {
  const isHomeMade = (value: JsonObject): boolean =>
    !isStatusReply(value) &&
    !hasAny(value, "$schema", "tools", "remotes", "endpoints", "skills") &&
    Object.values(value).some((member) => Array.isArray(member) && isObject(member[0]));
  const looksRight = (value: JsonObject): boolean => looksLikeCatalog(value) || isHomeMade(value);
  return hasDocument(fetched) && isThere(fetched, CATALOG_TYPE, looksRight);
}

/** Whether a status speaks of the document, and not of the moment. */
export function isConclusive(status: number): boolean {
  return status < 500 && status !== 408 && status !== 429;
}

export function missAt(url: string, fetched: Fetched): Miss {
  if ("failure" in fetched) return { url, why: fetched.failure, isSure: false, kind: fetched.kind };
  const { status, body } = fetched;
  const found = body.kind === "page" ? "a web page" : "something else";
  const why = status === 200 ? `it answers with ${found}` : `it answers HTTP ${status}`;
  return { url, why, isSure: isConclusive(status), kind: status };
}
