import {
  asArray,
  asObject,
  fail,
  isObject,
  type Json,
  type JsonObject,
  notApplicable,
  pass,
  plural,
} from "@mcp-trust/core";
import { entriesIn } from "../discovery/catalog-entries.ts";
import type { CatalogSeen } from "../seen.ts";
import { CATALOG_TYPE, CATALOG_VERSION, mediaTypeOf } from "../standard.ts";
import { isUri } from "../validation/uri.ts";
import { isJsonObject, noSecretsRule, ofCatalog } from "./document.ts";
import { type CardRule, holds, noneOf, quoted, spec } from "./rule.ts";

export type CatalogFacts = { seen: CatalogSeen };

function ofVersion(judge: (version: string) => boolean): CardRule<CatalogFacts>["judge"] {
  return ofCatalog(({ specVersion }) =>
    typeof specVersion === "string"
      ? holds(judge(specVersion), quoted(specVersion))
      : notApplicable("there is no specVersion string"),
  );
}

type Located = [pointer: string, value: JsonObject];

function entriesOf(catalog: JsonObject): Located[] {
  return entriesIn(catalog).map((entry, at) => [`/entries/${at}`, asObject(entry)]);
}

function manifestsOf(catalog: JsonObject): Located[] {
  return entriesOf(catalog).flatMap(([pointer, { trustManifests }]) =>
    asArray(trustManifests).map((one, at): Located => [`${pointer}/trustManifests/${at}`, asObject(one)]),
  );
}

function isExtensionKey(key: string): boolean {
  const labels = key.split("/")[0]?.split(".") ?? [];
  const isReverseDns = labels.length > 1 && labels.every((label) => /^[\w-]+$/.test(label));
  return isReverseDns || (/^https?:\/\/./i.test(key) && isUri(key));
}

function extensionFaults(pointer: string, extensions: Json): string[] {
  if (!isObject(extensions)) return [`${pointer}/extensions is no object`];
  const odd = Object.keys(extensions).filter((key) => !isExtensionKey(key));
  return odd.map((key) => `${pointer}/extensions has the key ${quoted(key)}`);
}

export const catalogRules: CardRule<CatalogFacts>[] = [
  {
    id: "catalog.json",
    level: "error",
    title: "The catalog is a JSON object",
    fix: "Serve one JSON object, in UTF-8, at the URL that you advertise.",
    spec: spec.catalog("Top-Level Structure"),
    judge: isJsonObject,
  },
  {
    id: "catalog.spec-version",
    level: "error",
    title: "specVersion is a string",
    fix: `Set "specVersion" to "${CATALOG_VERSION}".`,
    spec: spec.catalog("Top-Level Structure"),
    judge: ofCatalog(({ specVersion }) =>
      holds(typeof specVersion === "string", `it is ${quoted(specVersion)}`),
    ),
  },
  {
    id: "catalog.entries",
    level: "error",
    title: "entries is an array",
    fix: 'List your cards in an array under "entries". It may be empty.',
    spec: spec.catalog("Top-Level Structure"),
    judge: ofCatalog(({ entries }) =>
      Array.isArray(entries)
        ? pass(`it has ${plural(entries.length, "item")}`)
        : fail(`it is ${quoted(entries)}`),
    ),
  },
  {
    id: "catalog.spec-version-format",
    level: "error",
    title: "specVersion is MAJOR.MINOR",
    fix: `Write two whole numbers, as in "${CATALOG_VERSION}".`,
    spec: spec.catalog("Version Format"),
    judge: ofVersion((version) => /^\d+\.\d+$/.test(version)),
  },
  {
    id: "catalog.spec-version-released",
    level: "warn",
    title: "specVersion is a released one",
    fix: `Use "${CATALOG_VERSION}". The examples in discovery.md show "1.0", which is not released.`,
    spec: spec.catalog("Producer Behavior"),
    judge: ofVersion((version) => version === CATALOG_VERSION),
  },
  {
    id: "catalog.content-type",
    level: "warn",
    title: "The catalog has its own media type",
    fix: `Send Content-Type: ${CATALOG_TYPE}`,
    spec: spec.discovery("Well-Known URI"),
    judge: ofCatalog((_, { seen: { head } }: CatalogFacts) => {
      if (!head) return notApplicable("it is not served on its own");
      const type = head.headers["content-type"];
      return holds(mediaTypeOf(type) === CATALOG_TYPE, `Content-Type is ${quoted(type)}`);
    }),
  },
  {
    id: "catalog.host",
    level: "error",
    title: "A host has a displayName",
    fix: 'Write "host": {"displayName": "Your organisation"}, or leave "host" out.',
    spec: spec.catalog("Host Info"),
    judge: ofCatalog(({ host }) => {
      if (host === undefined) return pass("it names no host");
      const { displayName } = asObject(host);
      return holds(typeof displayName === "string" && displayName !== "", `it is ${quoted(displayName)}`);
    }),
  },
  {
    id: "catalog.extensions",
    level: "error",
    title: "Extension keys are URLs or reverse-DNS names",
    fix: 'Name each key as in "com.example.feature" or "https://example.com/feature".',
    spec: spec.catalog("Format and Key Naming"),
    judge: ofCatalog((catalog) => {
      const places: Located[] = [["", catalog], ...entriesOf(catalog), ...manifestsOf(catalog)];
      const having = places.filter(([, { extensions }]) => extensions !== undefined);
      if (having.length === 0) return notApplicable("it has no extensions");
      const faults = having.flatMap(([pointer, { extensions = null }]) =>
        extensionFaults(pointer, extensions),
      );
      return noneOf(faults, `in ${plural(having.length, "place")}`);
    }),
  },
  {
    id: "catalog.trust-manifests",
    level: "warn",
    title: "Trust manifests are in the array trustManifests",
    fix: 'Move each "trustManifest" into its entry\'s array "trustManifests".',
    spec: spec.catalog("Trust Manifest"),
    judge: ofCatalog((catalog) => {
      const places: Located[] = [["/host", asObject(catalog.host)], ...entriesOf(catalog)];
      const having = places.filter(([, place]) => "trustManifest" in place || "trustManifests" in place);
      if (having.length === 0) return notApplicable("it has no trust manifest");
      const faults = having.map(([pointer, place]) =>
        "trustManifest" in place
          ? `${pointer} has the old trustManifest`
          : !Array.isArray(place.trustManifests) && `${pointer}/trustManifests is no array`,
      );
      return noneOf(faults, plural(manifestsOf(catalog).length, "manifest"));
    }),
  },
  {
    id: "catalog.trust-contributor",
    level: "error",
    title: "Each trust manifest names its contributor",
    fix: 'Give each a "contributor" that is an absolute URI, such as "did:web:example.com".',
    spec: spec.catalog("Contributor Identity"),
    judge: ofCatalog((catalog) => {
      const manifests = manifestsOf(catalog);
      if (manifests.length === 0) return notApplicable("it has no trustManifests");
      const faults = manifests.map(([pointer, { contributor }]) => {
        const isSound = typeof contributor === "string" && isUri(contributor);
        return !isSound && `${pointer}/contributor is ${quoted(contributor)}`;
      });
      return noneOf(faults, plural(manifests.length, "manifest"));
    }),
  },
  noSecretsRule("catalog"),
];
