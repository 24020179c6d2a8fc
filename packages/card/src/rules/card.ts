import { asObject, fail, isObject, type JsonObject, notApplicable, pass, plural } from "@mcp-trust/core";
import { remotesOf, versionsOf } from "../remotes.ts";
import type { ValidateCard } from "../report.ts";
import type { CardSeen } from "../seen.ts";
import { SCHEMA_URL } from "../standard.ts";
import { describeProblems, lengthOf, problemsOf } from "../validation/validate.ts";
import { isJsonObject, noSecretsRule, ofCard } from "./document.ts";
import { type CardRule, holds, noneOf, quoted, spec } from "./rule.ts";

export interface CardFacts {
  seen: CardSeen;
  validateCard?: ValidateCard;
  registryName?: string;
}

function ofVersion(judge: (version: string) => boolean): CardRule<CardFacts>["judge"] {
  return ofCard(({ version }) =>
    typeof version === "string" && version !== ""
      ? holds(judge(version), quoted(version))
      : notApplicable("the card has no version"),
  );
}

function textField(field: string, most: number): CardRule<CardFacts>["judge"] {
  return ofCard((card) => {
    const value = card[field];
    if (typeof value !== "string") return fail(`it is ${quoted(value)}`);
    return holds(value !== "" && lengthOf(value) <= most, plural(lengthOf(value), "character"));
  });
}

const RANGE = /^[\^~<>=]|\|\||\s[<>]|\s-\s|^v?(?:\d+\.){0,2}[x*](?:\.[x*\d]+){0,2}$/i;
const NUMBER = /^(?:0|[1-9]\d*)$/;

function isSemver(version: string): boolean {
  const [, core, release, build] = /^([\d.]+)(?:-([\da-z.-]+))?(?:\+([\da-z.-]+))?$/i.exec(version) ?? [];
  const numbers = core?.split(".") ?? [];
  return (
    numbers.length === 3 &&
    numbers.every((part) => NUMBER.test(part)) &&
    (release?.split(".") ?? []).every((part) => NUMBER.test(part) || /\D/.test(part)) &&
    !build?.split(".").includes("")
  );
}

const RELEASED = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"];

function isProtocolVersion(version: string): boolean {
  const isDate = /^\d{4}-\d\d-\d\d$/.test(version) && new Date(version).toJSON()?.startsWith(version);
  return RELEASED.includes(version) || (isDate && RELEASED.every((released) => version > released));
}

/** A key as in `_meta`, with its prefix: dotted labels, a slash and a name. */
function isExtensionId(key: string): boolean {
  const [prefix = "", name, ...rest] = key.split("/");
  const endsWell = (part: string): boolean => /[a-z\d]$/i.test(part);
  const labelsHold = prefix.split(".").every((label) => /^[a-z][a-z\d-]*$/i.test(label) && endsWell(label));
  const nameHolds = name === "" || (/^[a-z\d][\w.-]*$/i.test(name ?? "") && endsWell(name ?? ""));
  return labelsHold && nameHolds && rest.length === 0;
}

function problemsAt(card: JsonObject, place: RegExp): string | null {
  return describeProblems(problemsOf(card).filter(({ pointer }) => place.test(pointer)));
}

export const cardRules: CardRule<CardFacts>[] = [
  {
    id: "card.json",
    level: "error",
    title: "The card is a JSON object",
    fix: "Serve one JSON object, in UTF-8, with no comments.",
    spec: spec.discovery("MCP Server Cards"),
    judge: isJsonObject,
  },
  {
    id: "card.schema-url",
    level: "error",
    title: "$schema is the v1 URL",
    fix: `Set "$schema" to "${SCHEMA_URL}".`,
    spec: spec.schema("$schema"),
    judge: ofCard(({ $schema, serverInfo, tools, transport }) => {
      const draft = (serverInfo ?? tools ?? transport) ? ", and the card is in the format of a draft" : "";
      return $schema === SCHEMA_URL ? pass("v1") : fail(`it is ${quoted($schema)}${draft}`);
    }),
  },
  {
    id: "card.schema-valid",
    level: "error",
    title: "The v1 schema accepts the card",
    fix: "Correct each member that is named.",
    spec: spec.schema("ServerCard"),
    judge: ofCard((card, { validateCard }) => {
      const said = validateCard ? validateCard(card) : describeProblems(problemsOf(card));
      return said ? fail(said) : pass("valid");
    }),
  },
  {
    id: "card.name",
    level: "error",
    title: "The name is NAMESPACE/NAME",
    fix: 'Use a reverse-DNS name with one slash and at most 200 characters, such as "com.example/weather".',
    spec: spec.schema("name"),
    judge: ofCard((card) => holds(!problemsAt(card, /^\/name$/), `it is ${quoted(card.name)}`)),
  },
  {
    id: "card.version",
    level: "error",
    title: "The version has 1 to 255 characters",
    fix: 'Set "version" to the server\'s version, such as "1.0.0".',
    spec: spec.schema("version"),
    judge: textField("version", 255),
  },
  {
    id: "card.version-exact",
    level: "error",
    title: "The version is no range",
    fix: "Name the one version that is running.",
    spec: spec.schema("version"),
    judge: ofVersion((version) => !RANGE.test(version.trim())),
  },
  {
    id: "card.version-semver",
    level: "warn",
    title: "The version follows SemVer 2.0",
    fix: "Write MAJOR.MINOR.PATCH, with no leading v.",
    spec: spec.schema("version"),
    judge: ofVersion(isSemver),
  },
  {
    id: "card.description",
    level: "error",
    title: "The description has 1 to 100 characters",
    fix: 'Set "description" to one line of at most 100 characters.',
    spec: spec.schema("description"),
    judge: textField("description", 100),
  },
  {
    id: "card.remotes",
    level: "error",
    title: "Each remote has a valid type and url",
    fix: 'Write each as {"type": "streamable-http", "url": "https://…"}.',
    spec: spec.schema("Remote"),
    judge: ofCard((card) => {
      const said = problemsAt(card, /^\/remotes(?:\/\d+(?:\/type|\/url)?)?$/);
      if (said) return fail(said);
      const { length } = remotesOf(card);
      return length > 0 ? pass(plural(length, "remote")) : notApplicable("it declares no remote");
    }),
  },
  {
    id: "card.extensions-info",
    level: "error",
    title: "extensionsInfo maps prefixed ids to objects",
    fix: 'Use keys such as "com.example/feature", each with an object.',
    spec: spec.schema("Remote"),
    judge: ofCard((card) => {
      const maps = remotesOf(card).flatMap(({ extensionsInfo: info }) => (info === undefined ? [] : [info]));
      if (maps.length === 0) return notApplicable("no remote has extensionsInfo");
      const members = maps.flatMap((map) => Object.entries(asObject(map)));
      const faults = members.flatMap(([key, value]) => [
        !isExtensionId(key) && `${quoted(key)} is no prefixed id`,
        !isObject(value) && `the value of ${quoted(key)} is no object`,
      ]);
      const notMaps = !maps.every(isObject) && "extensionsInfo is no object";
      return noneOf([notMaps, ...faults], plural(members.length, "extension"));
    }),
  },
  {
    id: "card.protocol-versions",
    level: "warn",
    title: "Each protocol version is a real one",
    fix: `Choose from ${RELEASED.join(", ")} and later releases.`,
    spec: spec.schema("Remote"),
    judge: ofCard((card) => {
      const versions = versionsOf(remotesOf(card));
      if (versions.length === 0) return notApplicable("no remote lists protocol versions");
      const faults = versions.map((one) => !isProtocolVersion(one) && `${quoted(one)} is no MCP version`);
      return noneOf(faults, versions.slice(0, 6).join(", "));
    }),
  },
  noSecretsRule("card"),
  {
    id: "card.registry-name",
    level: "warn",
    title: "The name is the registry's",
    fix: "Use the same name in the card and in server.json.",
    spec: spec.sep,
    judge: ofCard(({ name }, { registryName }) => {
      if (registryName === undefined) return notApplicable("no registry name was given");
      return name === registryName
        ? pass(quoted(name))
        : fail(`${quoted(name)}, not ${quoted(registryName)}`);
    }),
  },
];
