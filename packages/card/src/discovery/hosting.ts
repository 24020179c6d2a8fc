import type { Head, Hosting, Silence } from "../seen.ts";
import { CARD_TYPE, FOREIGN_ORIGIN } from "../standard.ts";
import type { Reader } from "./reader.ts";

const IN_A_BROWSER: Silence = { kind: "limit", failure: "a browser does not let us send or see this" };

/** Whether a header's list holds each of the values, or the wildcard. */
export function lists(header: string | undefined, ...values: string[]): boolean {
  const listed = header?.split(",").map((item) => item.trim().toLowerCase()) ?? [];
  return listed.includes("*") || values.every((value) => listed.includes(value.toLowerCase()));
}

/** Asks for a card as a page on another origin would, and again with its ETag. */
export async function askAsBrowser(reader: Reader, url: string, plain: Head): Promise<Hosting> {
  const { setsOrigin } = reader;
  const accept = `${CARD_TYPE}, application/json;q=0.9`;
  const headers = { accept, ...(setsOrigin && { origin: FOREIGN_ORIGIN }) };
  const ask = async (method: "GET" | "OPTIONS", sent: Record<string, string>): Promise<Head | Silence> =>
    setsOrigin ? reader.head(url, { method, headers: sent }) : IN_A_BROWSER;

  // Many servers send the CORS headers only to a request that has an Origin.
  const isShown =
    plain.headers["access-control-allow-origin"] === "*" &&
    lists(plain.headers["access-control-expose-headers"], "etag");
  const crossOrigin = isShown ? plain : await ask("GET", headers);
  const preflight = await ask("OPTIONS", {
    origin: FOREIGN_ORIGIN,
    "access-control-request-method": "GET",
    "access-control-request-headers": "content-type,if-none-match",
  });
  const { etag } = plain.headers;
  const revalidation = etag
    ? await reader.head(url, { method: "GET", headers: { ...headers, "if-none-match": etag } })
    : null;
  return { plain, crossOrigin, preflight, revalidation };
}
