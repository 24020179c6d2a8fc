import { asString, fail, hostOf, type JsonObject, notApplicable, pass, unknown } from "@mcp-trust/core";
import type { CardSeen } from "../seen.ts";
import { withoutSecrets } from "../validation/secrets.ts";
import { NAME_PATTERN } from "../validation/validate.ts";
import { ofCard } from "./document.ts";
import { type CardRule, holds, noneOf, quoted, spec } from "./rule.ts";

/** The registry's `server.json` under a card's name. It is null when the registry has none. */
export type RegistryEntry = { server: JsonObject | null } | { skipped: string };

export interface NoteFacts {
  seen: CardSeen;
  hasCatalog: boolean;
  registry: RegistryEntry;
}

function areKin(a: string, b: string): boolean {
  const [short = "", long = ""] = [a, b].sort((x, y) => x.length - y.length);
  return short.includes(".") && `.${long}`.endsWith(`.${short}`);
}

export const noteRules: CardRule<NoteFacts>[] = [
  {
    id: "catalog.card-entry",
    level: "info",
    title: "The catalog lists this card",
    fix: "Add an entry for the card, so that a client that knows only the domain finds it.",
    spec: spec.discovery("Server Card Entries"),
    judge({ seen: { listedAs }, hasCatalog }) {
      if (!hasCatalog) return notApplicable("there is no catalog");
      return listedAs === null ? fail("no entry names it") : pass(`as ${quoted(listedAs)}`);
    },
  },
  {
    id: "registry.entry",
    level: "info",
    title: "The registry has this name",
    fix: "If the server is public, publish its server.json under the card's name.",
    spec: spec.none,
    judge: ofCard(({ name }, { registry }: NoteFacts) => {
      if ("skipped" in registry) return unknown(registry.skipped);
      return holds(registry.server !== null, `${quoted(name)} is ${registry.server ? "" : "not "}listed`);
    }),
  },
  {
    id: "registry.fields",
    level: "info",
    title: "The registry's version, title and description match",
    fix: "Publish the card and server.json from one source.",
    spec: spec.sep,
    judge: ofCard((card, { registry }: NoteFacts) => {
      if ("skipped" in registry) return unknown(registry.skipped);
      if (!registry.server) return notApplicable("the registry has no such entry");
      const differences = ["version", "title", "description"].map((field) => {
        const [ours, listed] = [card[field], withoutSecrets(registry.server?.[field] ?? null).value];
        const differs = typeof ours === "string" && listed !== null && ours !== listed;
        return (
          differs &&
          !ours.includes("REDACT") &&
          `its ${field} is ${quoted(listed)}, the card's ${quoted(ours)}`
        );
      });
      return noneOf(differences, "they match");
    }),
  },
  {
    id: "identity.domain",
    level: "info",
    title: "Namespace, host and publisher share a domain",
    fix: "None is needed. A name under the domain that serves the card is easier to trust.",
    spec: spec.none,
    judge: ofCard(({ name }, { seen: { home, listedAs } }: NoteFacts) => {
      const namespace = NAME_PATTERN.test(asString(name) ?? "") && String(name).split("/")[0];
      if (!namespace) return notApplicable("the card has no namespace");
      const host = home === null ? "" : hostOf(new URL(home));
      if (!/\.[a-z]/.test(host)) return notApplicable("the card is not served under a domain");
      const domain = namespace.toLowerCase().split(".").reverse().join(".");
      const others = {
        host,
        publisher: /^urn:air:([^:]+)/i.exec(listedAs ?? "")?.[1],
      };
      const strangers = Object.entries(others).map(([role, other = domain]) => {
        const isKin = other === domain || areKin(other.toLowerCase(), domain);
        return !isKin && `the namespace stands for ${quoted(domain)}, and the ${role} is ${quoted(other)}`;
      });
      return noneOf(strangers, quoted(domain));
    }),
  },
];
