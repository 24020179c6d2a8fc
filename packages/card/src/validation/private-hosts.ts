import { clip, hostOf, isLoopback, isObject, type Json, pointerTo } from "@mcp-trust/core";

// By the name alone, since a browser cannot ask DNS. What Node dials is vetted by the guard.
const PRIVATE_IPV4 =
  /^(?:10\.\d+|192\.168|169\.254|172\.(?:1[6-9]|2\d|3[01])|100\.(?:6[4-9]|[7-9]\d|1[01]\d|12[0-7]))\.\d+\.\d+$/;
const PRIVATE_IPV6 = /^\[(?:f[cd][\da-f]{2}:|fe[89ab][\da-f]:|::ffff:)/;
const PRIVATE_NAME = /^[^.[]+$|\.(?:internal|local|localdomain|lan|corp|intranet|svc|home\.arpa)$/;
const BARE_ADDRESS = /^\d{1,3}(?:\.\d{1,3}){3}(?:[:/]\d{1,5})?$/;
/** These hold examples, and numbers that only look like addresses. */
const HARMLESS_KEYS = new Set(["placeholder", "version"]);

/** Loopback is not among them: it tells nothing of anyone's network. */
export function isPrivate(url: URL): boolean {
  const host = hostOf(url);
  return !isLoopback(url.href) && [PRIVATE_IPV4, PRIVATE_IPV6, PRIVATE_NAME].some((kind) => kind.test(host));
}

function addressIn(text: string): URL | null {
  if (BARE_ADDRESS.test(text)) return addressIn(`http://${text}`);
  const authority = /^(?:https?|wss?):\/\/[^\s/?#{}<>$]{1,300}(?=$|[/?#]|:\{)/i.exec(text)?.[0];
  return authority && URL.canParse(authority) ? new URL(authority) : null;
}

/** The values that are a private address, as opposed to prose that mentions one. */
export function privateAddressesIn(value: Json, pointer = ""): { pointer: string; host: string }[] {
  if (typeof value === "string") {
    const url = addressIn(value);
    return url && isPrivate(url) ? [{ pointer, host: url.hostname }] : [];
  }
  const members = Array.isArray(value) || isObject(value) ? Object.entries(value) : [];
  return members.flatMap(([key, item]) =>
    HARMLESS_KEYS.has(key) ? [] : privateAddressesIn(item, clip(pointerTo(pointer, key), 200)),
  );
}
