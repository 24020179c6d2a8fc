import { asObject, fail, type JsonObject, notApplicable, type Outcome, pass, unknown } from "@mcp-trust/core";
import { entriesIn } from "../discovery/catalog-entries.ts";
import type { EntrySeen } from "../seen.ts";
import { someOf } from "../validation/validate.ts";
import type { CatalogFacts } from "./catalog.ts";
import { ofCatalog } from "./document.ts";
import { type CardRule, noneOf, quoted, spec } from "./rule.ts";

interface Item extends EntrySeen {
  pointer: string;
  entry: JsonObject;
  /** How many entries have its identifier, and how many of those its version too. */
  namesakes: number;
  twins: number;
}

const ENTRY = spec.catalog("Catalog Entry");
const AIR = /^urn:air:(localhost|[\w.-]+\.[\w-]+)(?::[^:\s]+){1,2}$/i;

function counter(keys: string[]): (at: number) => number {
  const counts = new Map<string, number>();
  for (const key of keys) counts.set(key, (counts.get(key) ?? 0) + 1);
  return (at) => counts.get(keys[at] ?? "") ?? 0;
}

function ofEntries(judge: (items: Item[]) => Outcome): CardRule<CatalogFacts>["judge"] {
  return ofCatalog((catalog, { seen }: CatalogFacts) => {
    const entries = entriesIn(catalog).map(asObject);
    if (entries.length === 0) return notApplicable("it has no entries");
    const namesakes = counter(entries.map(({ identifier }) => JSON.stringify([identifier])));
    const twins = counter(entries.map(({ identifier, version }) => JSON.stringify([identifier, version])));
    return judge(
      entries.map((entry, at) => ({
        link: null,
        card: null,
        ...seen.entries[at],
        pointer: `/entries/${at}`,
        entry,
        namesakes: namesakes(at),
        twins: twins(at),
      })),
    );
  });
}

function eachOf(items: Item[], fault: (item: Item) => string | false): Outcome {
  const faults = items.map((item) => {
    const found = fault(item);
    return found && `${item.pointer} ${found}`;
  });
  return noneOf(
    faults,
    items.length === 1 ? "holds for its 1 entry" : `holds for all ${items.length} entries`,
  );
}

function eachEntry(fault: (item: Item) => string | false): CardRule<CatalogFacts>["judge"] {
  return ofEntries((items) => eachOf(items, fault));
}

function eachCardEntry(
  fault: (item: Item, card: JsonObject) => string | false,
): CardRule<CatalogFacts>["judge"] {
  return ofEntries((items) => {
    const read = items.filter(({ card }) => card !== null);
    return read.length > 0
      ? eachOf(read, (item) => fault(item, item.card ?? {}))
      : unknown("no card of it was read");
  });
}

function linksHold(items: Item[]): Outcome {
  const [failures, unasked]: [string[], string[]] = [[], []];
  for (const { pointer, link } of items) {
    if (link === null || link === "sound") continue;
    if ("failure" in link) failures.push(`${pointer}: ${link.failure}`);
    else unasked.push(`${pointer} was not asked: ${link.unasked}`);
  }
  const sound = items.filter(({ link }) => link === "sound").length;
  if (failures.length > 0) return fail(someOf(failures));
  if (unasked.length > 0) return unknown(someOf(unasked));
  return sound > 0 ? pass(`${sound} of ${sound} answer`) : notApplicable("no entry has a url");
}

export const entryRules: CardRule<CatalogFacts>[] = [
  {
    id: "catalog.entry-fields",
    level: "error",
    title: "Each entry has an identifier and a type",
    fix: 'Give each entry an "identifier" and a "type".',
    spec: ENTRY,
    judge: eachEntry(({ entry }) => {
      const lacking = ["identifier", "type"].filter((key) => typeof entry[key] !== "string" || !entry[key]);
      return lacking.length > 0 && `has no ${lacking.join(" and no ")}`;
    }),
  },
  {
    id: "catalog.entry-one-of",
    level: "error",
    title: "Each entry has either url or data",
    fix: 'Give each entry a "url" or inline "data", and not both.',
    spec: ENTRY,
    judge: eachEntry(
      ({ entry }) => "url" in entry === "data" in entry && `has ${"url" in entry ? "both" : "neither"}`,
    ),
  },
  {
    id: "catalog.entry-unique",
    level: "error",
    title: "Each entry is unique by identifier and version",
    fix: "Remove the repeats, or give each entry that shares an identifier a version of its own.",
    spec: spec.catalog("Multi-Version Entries"),
    judge: eachEntry(({ entry: { identifier, version }, namesakes, twins }) => {
      const repeats = (version === undefined ? namesakes : twins) > 1;
      return typeof identifier === "string" && repeats && `shares ${quoted(identifier)} with another`;
    }),
  },
  {
    id: "catalog.identifiers",
    level: "warn",
    title: "Identifiers are urn:air: names under a domain",
    fix: 'Write each as in "urn:air:example.com:weather", with one or two segments after the domain.',
    spec: ENTRY,
    judge: eachEntry(({ entry: { identifier } }) => {
      const isSound = typeof identifier === "string" && identifier.length <= 500 && AIR.test(identifier);
      return !isSound && `is ${quoted(identifier)}`;
    }),
  },
  {
    id: "catalog.links",
    level: "warn",
    title: "Each url answers 200 with its declared type",
    fix: "Correct the entry's url or type, or the Content-Type that it is served with.",
    spec: ENTRY,
    judge: ofEntries(linksHold),
  },
  {
    id: "catalog.card-entry-lean",
    level: "warn",
    title: "A card's entry does not repeat the card",
    fix: "Leave those members to the card, so that they cannot drift apart.",
    spec: ENTRY,
    judge: eachCardEntry(({ entry, namesakes }, card) => {
      const repeated = [
        "displayName" in entry && "title" in card && "displayName",
        "description" in entry && "description" in card && "description",
        "version" in entry && "version" in card && namesakes === 1 && "version",
      ].filter(Boolean);
      return repeated.length > 0 && `repeats ${repeated.join(", ")}`;
    }),
  },
  {
    id: "catalog.card-entry-version",
    level: "warn",
    title: "An entry's version is its card's",
    fix: "Correct the entry's version, or leave it out.",
    spec: ENTRY,
    judge: eachCardEntry(({ entry: { version } }, card) => {
      const differs = version !== undefined && card.version !== undefined && version !== card.version;
      return differs && `says ${quoted(version)}, its card ${quoted(card.version)}`;
    }),
  },
];
