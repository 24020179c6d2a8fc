import { fail, type JsonObject, type Outcome, unknown } from "@mcp-trust/core";
import { type DocumentSeen, objectIn } from "../seen.ts";
import { privateAddressesIn } from "../validation/private-hosts.ts";
import { type CardRule, holds, noneOf, quoted, spec } from "./rule.ts";

// What the rules on cards and the rules on catalogs share.

type DocumentKind = "card" | "catalog";
type DocumentFacts = { seen: DocumentSeen };

/** Makes a rule's function from one that needs the parsed document. */
function ofDocument(kind: DocumentKind) {
  return <Facts extends DocumentFacts>(judge: (document: JsonObject, facts: Facts) => Outcome) =>
    (facts: Facts): Outcome => {
      const document = objectIn(facts.seen.body);
      return document ? judge(document, facts) : unknown(`the ${kind} is no JSON object`);
    };
}

export const ofCard = ofDocument("card");
export const ofCatalog = ofDocument("catalog");

export function isJsonObject({ seen: { body } }: DocumentFacts): Outcome {
  if (body.kind !== "json") return fail(body.kind === "malformed" ? body.problem : "it has no body");
  const kind = typeof body.value === "object" ? quoted(body.value) : `a ${typeof body.value}`;
  return holds(kind === "an object", `it is ${kind}`);
}

export function noSecretsRule(kind: DocumentKind): CardRule<DocumentFacts> {
  return {
    id: `${kind}.no-secrets`,
    level: "error",
    title: `The ${kind} holds no credential or private address`,
    fix: "Revoke any credential that was published, and name a {variable} in its place. Give public URLs only.",
    spec: spec.discovery("Information Disclosure"),
    judge({ seen: { body, home } }) {
      if (body.kind !== "json") return unknown("it could not be parsed");
      // A private address is no disclosure in a document that is served from it.
      const addresses = privateAddressesIn(body.value).filter(
        ({ host }) => !home || host !== new URL(home).hostname,
      );
      const faults = [
        ...body.leaks.map(({ pointer, kind }) => `${pointer || "/"} holds ${kind} (not shown)`),
        ...addresses.map(({ pointer, host }) => `${pointer} names the private address ${host}`),
      ];
      return noneOf(faults, "no credential or private address");
    },
  };
}
