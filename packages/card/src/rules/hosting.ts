import { fail, isLoopback, notApplicable, type Outcome, pass, unknown } from "@mcp-trust/core";
import { isConclusive } from "../discovery/documents.ts";
import { lists } from "../discovery/hosting.ts";
import type { CardSeen, Head, HeaderName, Hosting, Silence } from "../seen.ts";
import { CACHE_CONTROL, CARD_TYPE, CORS_HEADERS, FOREIGN_ORIGIN, mediaTypeOf } from "../standard.ts";
import { type CardRule, holds, quoted, spec } from "./rule.ts";

type Facts = { seen: CardSeen };

const CORS = spec.discovery("CORS Requirements");
const ALLOW_ORIGIN = "access-control-allow-origin";
const HIDDEN = "a browser hides this header from us";

function ofHosting(judge: (hosting: Hosting) => Outcome): CardRule<Facts>["judge"] {
  return ({ seen: { hosting, route } }) =>
    hosting
      ? judge(hosting)
      : notApplicable(route === "inline" ? "the card is inline" : "the card is not hosted yet");
}

/** An answer that speaks only of the moment, such as a 503, proves nothing about the headers. */
function whenAnswered(answer: Head | Silence, judge: (head: Head) => Outcome): Outcome {
  if ("failure" in answer) return unknown(answer.failure);
  const isTelling = isConclusive(answer.status) || answer.status === 501;
  return isTelling ? judge(answer) : unknown(`it answered HTTP ${answer.status}`);
}

function sent({ headers }: Head, name: HeaderName): string {
  const label = name.replace(/\b\w/g, (letter) => letter.toUpperCase());
  return `${label} is ${quoted(headers[name])}`;
}

function line(name: keyof typeof CORS_HEADERS): string {
  return `${name}: ${CORS_HEADERS[name]}`;
}

const isSuccess = ({ status }: Head): boolean => status >= 200 && status < 300;

function allowedByPreflight(name: HeaderName, ...values: string[]): CardRule<Facts>["judge"] {
  return ofHosting(({ preflight }) =>
    whenAnswered(preflight, (head) =>
      isSuccess(head)
        ? holds(lists(head.headers[name], ...values), sent(head, name))
        : unknown("the preflight fails"),
    ),
  );
}

function originAllowed({ crossOrigin, revalidation }: Hosting): Outcome {
  return whenAnswered(crossOrigin, (head) => {
    if (head.status !== 200) return fail(`a GET with an Origin gets HTTP ${head.status}`);
    if (head.headers[ALLOW_ORIGIN] !== "*") return fail(sent(head, ALLOW_ORIGIN));
    // A page that sends If-None-Match itself is handed the 304, which must pass the same check.
    const cached = revalidation && "status" in revalidation && revalidation.status === 304 && revalidation;
    const isBlocked = cached && !cached.isFiltered && cached.headers[ALLOW_ORIGIN] !== "*";
    return isBlocked ? fail(`on the 304, ${sent(cached, ALLOW_ORIGIN)}`) : pass(sent(head, ALLOW_ORIGIN));
  });
}

export const TLS_VERSION: CardRule<Facts> = {
  id: "hosting.tls-version",
  level: "error",
  title: "TLS is 1.2 or later",
  fix: "Enable TLS 1.2 or 1.3 on the card's host.",
  spec: spec.discovery("Transport Security"),
  judge: ofHosting(({ plain: { url, tls } }) => {
    if (url.startsWith("http:")) return notApplicable("it is served without TLS");
    return tls === null ? unknown("fetch does not tell the version") : holds(tls >= "TLSv1.2", tls);
  }),
};

export const hostingRules: CardRule<Facts>[] = [
  {
    id: "hosting.https",
    level: "error",
    title: "The card is served over https",
    fix: "Serve the card over https, and give out that URL.",
    spec: spec.discovery("Transport Security"),
    judge: ofHosting(({ plain: { url } }) => {
      if (url.startsWith("https:")) return pass("https");
      return isLoopback(url) ? notApplicable("plain http is allowed on loopback") : fail("plain http");
    }),
  },
  TLS_VERSION,
  {
    id: "hosting.content-type",
    level: "warn",
    title: "The card has its own media type",
    fix: `Send Content-Type: ${CARD_TYPE}`,
    spec: spec.discovery("Hosted Server Card Location"),
    judge: ofHosting(({ plain }) =>
      holds(mediaTypeOf(plain.headers["content-type"]) === CARD_TYPE, sent(plain, "content-type")),
    ),
  },
  {
    id: "hosting.cors-origin",
    level: "error",
    title: "Any origin may read the card",
    fix: `On a 200 and a 304, send ${line("Access-Control-Allow-Origin")}`,
    spec: CORS,
    judge: ofHosting(originAllowed),
  },
  {
    id: "hosting.cors-expose",
    level: "error",
    title: "A page may read the ETag",
    fix: `On a GET, send ${line("Access-Control-Expose-Headers")}`,
    spec: CORS,
    judge: ofHosting(({ plain, crossOrigin }) => {
      const name = "access-control-expose-headers";
      if (plain.isFiltered && plain.headers.etag) return pass("this page could read it");
      return whenAnswered(crossOrigin, (head) => holds(lists(head.headers[name], "etag"), sent(head, name)));
    }),
  },
  {
    id: "hosting.cors-preflight",
    level: "error",
    title: "The CORS preflight succeeds",
    fix: `Answer OPTIONS with 204 and ${[
      line("Access-Control-Allow-Origin"),
      line("Access-Control-Allow-Methods"),
      line("Access-Control-Allow-Headers"),
    ].join("; ")}`,
    spec: CORS,
    judge: ofHosting(({ preflight }) =>
      whenAnswered(preflight, (head) => {
        const isAllowed = ["*", FOREIGN_ORIGIN].includes(head.headers[ALLOW_ORIGIN] ?? "");
        return holds(
          isSuccess(head) && isAllowed,
          `OPTIONS gets HTTP ${head.status}; ${sent(head, ALLOW_ORIGIN)}`,
        );
      }),
    ),
  },
  {
    id: "hosting.cors-methods",
    level: "error",
    title: "The preflight allows GET",
    fix: `On OPTIONS, send ${line("Access-Control-Allow-Methods")}`,
    spec: CORS,
    judge: allowedByPreflight("access-control-allow-methods", "GET"),
  },
  {
    id: "hosting.cors-headers",
    level: "error",
    title: "The preflight allows Content-Type and If-None-Match",
    fix: `On OPTIONS, send ${line("Access-Control-Allow-Headers")}`,
    spec: CORS,
    judge: allowedByPreflight("access-control-allow-headers", "content-type", "if-none-match"),
  },
  {
    id: "hosting.cache-control",
    level: "warn",
    title: "The card may be cached",
    fix: `Send Cache-Control: ${CACHE_CONTROL}`,
    spec: spec.discovery("Caching"),
    judge: ofHosting(({ plain }) => {
      const directives = plain.headers["cache-control"]?.toLowerCase().split(",") ?? [];
      const has = (pattern: RegExp): boolean => directives.some((one) => pattern.test(one.trim()));
      return holds(has(/^public$/) && has(/^max-age="?\d+"?$/), sent(plain, "cache-control"));
    }),
  },
  {
    id: "hosting.etag",
    level: "warn",
    title: "The card can be revalidated",
    fix: "Send an ETag, and answer a matching If-None-Match with 304.",
    spec: spec.discovery("Caching"),
    judge: ofHosting(({ plain, revalidation }) => {
      if (!revalidation) return plain.isFiltered ? unknown(HIDDEN) : fail("there is no ETag");
      return whenAnswered(revalidation, ({ status }) =>
        holds(status === 304, `If-None-Match gets HTTP ${status}`),
      );
    }),
  },
];
