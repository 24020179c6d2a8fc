import { asArray, asObject, asString, isObject, type Json, type JsonObject } from "@mcp-trust/core";
import {
  canonical,
  type HashedList,
  identityOf,
  type Metadata,
  metadataByName,
  pairUp,
  sameValue,
  type ValueDifference,
  valueDifferences,
} from "@mcp-trust/drift";
import { toolLabel } from "../../events/event.ts";
import { type Change, changeAt } from "../change.ts";
import { quote } from "../phrases.ts";
import { type Severity, worstFirst } from "../severity.ts";
import { swapInValue } from "../text/destinations.ts";
import { withNewDestination } from "../text/new-destinations.ts";
import { newFlags } from "../text/new-flags.ts";
import { valueChange } from "../value.ts";

/** One read of a server. The list tells a tool that is new or gone from one whose metadata is. */
export interface Offer {
  list: HashedList;
  metadata: Metadata;
}

interface Edit {
  /** Null for the capabilities. */
  tool: string | null;
  /** Null for a new tool. */
  before: JsonObject | null;
  after: JsonObject;
}

function editsBetween(before: Offer, after: Offer): Edit[] {
  const [old, next] = [metadataByName(before.metadata), metadataByName(after.metadata)];
  const oldNames = new Set(before.list.tools.map(({ name }) => name));
  const ofTools = [...new Set(after.list.tools.map(({ name }) => name))].sort().flatMap((name): Edit[] => {
    const differing = pairUp(old.get(name) ?? [], next.get(name) ?? [], identityOf);
    const { pairs, removed, added } = pairUp(differing.removed, differing.added, () => "");
    const tool = toolLabel(name);
    return [
      ...pairs.map(([was, is]) => ({ tool, before: was, after: is })),
      ...removed.map((was) => ({ tool, before: was, after: { name } })),
      ...added.map((is) => ({ tool, before: oldNames.has(name) ? { name } : null, after: is })),
    ];
  });
  const [was, is] = [before.metadata.capabilities, after.metadata.capabilities];
  if (sameValue(was, is)) return ofTools;
  return [{ tool: null, before: { capabilities: was }, after: { capabilities: is } }, ...ofTools];
}

/** The fields that merely group others, so that what comes or goes with them is judged one by one. */
const GROUPS = /^\/(?:_meta(?:\/ui)?|execution|capabilities\/(?:extensions|experimental))$/;

function fieldDifferences(before: Json, after: Json, pointer = "", keys: string[] = []): ValueDifference[] {
  return valueDifferences(before, after, pointer).flatMap((difference) => {
    const site = { ...difference, keys: [...keys, ...difference.keys] };
    const [was, is] = [site.before ?? {}, site.after ?? {}];
    const isGroup = GROUPS.test(site.pointer) && isObject(was) && isObject(is);
    return isGroup ? fieldDifferences(was, is, site.pointer, site.keys) : [site];
  });
}

/** The fields that differ, by their pointers. */
export function differingFields(before: Offer, after: Offer): Set<string> {
  const edits = editsBetween(before, after);
  const sites = edits.flatMap((edit) => (edit.before ? fieldDifferences(edit.before, edit.after) : []));
  return new Set(sites.map(({ pointer }) => pointer));
}

/** Gives nothing when the value only spells out its default. `tool` is quoted already. */
type FieldRule = (site: ValueDifference, tool: string) => Change[];

const said = (site: ValueDifference, severity: Severity, sentence: string): Change =>
  changeAt(site, "metadata_changed", severity, sentence);

/** Who may call a tool, from `shownTo`, which reads the field's value. */
function visibility(shownTo: (value: Json | undefined) => Json[]): FieldRule {
  return (site, tool) =>
    ["model", "app"].flatMap((caller) => {
      const [was, is] = [shownTo(site.before).includes(caller), shownTo(site.after).includes(caller)];
      if (was === is) return [];
      if (was) return said(site, "breaking", `${tool} is no longer offered to the ${caller}`);
      return caller === "model"
        ? said(site, "review", `${tool} is now offered to the model, from which it was hidden`)
        : said(site, "additive", `${tool} is now offered to the app too`);
    });
}

const interfacePage: FieldRule = (site, tool) => {
  const { before, after } = site;
  if (after === undefined) return [said(site, "wording", `${tool} no longer shows a page`)];
  if (before === undefined) return [said(site, "additive", `${tool} now shows the page ${quote(after)}`)];
  // Builds put their version or hash into the address, to get past the client's cache.
  const page = (uri: Json): string => canonical(uri).replace(/(?<=[-_.=/])(?:v?\d+|[\da-f]{4,64})\b/g, "0");
  const severity = page(before) === page(after) ? "wording" : "review";
  const sentence = `${tool} now shows the page ${quote(after)} in place of ${quote(before)}`;
  return [swapInValue(site, `the page of ${tool}`) ?? said(site, severity, sentence)];
};

const taskSupport: FieldRule = (site, tool) => {
  const [before, after] = [site.before ?? "forbidden", site.after ?? "forbidden"];
  if (sameValue(before, after)) return [];
  if (after === "required")
    return [said(site, "breaking", `${tool} must now be called as a task, so a plain call fails`)];
  if (after === "optional")
    return [said(site, "additive", `${tool} can now be called both plainly and as a task`)];
  return [said(site, "breaking", `${tool} can no longer be called as a task`)];
};

const icons: FieldRule = (site, tool) => {
  if (sameValue(site.before ?? [], site.after ?? [])) return [];
  // An image's own bytes name no host, and a run of them can look like an account number.
  const linked = (value: Json | undefined): Json =>
    asArray(value).filter((icon) => !asString(asObject(icon).src)?.startsWith("data:"));
  const subject = `an icon of ${tool}`;
  const how = site.before === undefined ? "is new" : site.after === undefined ? "was removed" : "changed";
  const swap = swapInValue({ ...site, before: linked(site.before), after: linked(site.after) }, subject);
  return [swap ?? said(site, "wording", `${subject} ${how}`)];
};

const FIELD_RULES = new Map<string, FieldRule>([
  ["/_meta/ui/visibility", visibility((value) => (Array.isArray(value) ? value : ["model", "app"]))],
  ["/_meta/openai~1visibility", visibility((value) => (value === "private" ? [] : ["model"]))],
  ["/_meta/ui/resourceUri", interfacePage],
  ["/_meta/ui~1resourceUri", interfacePage],
  ["/_meta/openai~1outputTemplate", interfacePage],
  ["/execution/taskSupport", taskSupport],
  ["/icons", icons],
]);

function toolFieldChanges(site: ValueDifference, tool: string): Change[] {
  const subject = `the ${quote(site.keys.join("."))} of ${tool}`;
  return FIELD_RULES.get(site.pointer)?.(site, tool) ?? [valueChange(site, subject, site.keys.at(-1))];
}

function capabilityChanges(site: ValueDifference): Change[] {
  const name = quote(site.keys.slice(1).join("."));
  const isDeclared = (value: Json | undefined): boolean => value === true || isObject(value);
  const [was, is] = [isDeclared(site.before), isDeclared(site.after)];
  if (was === is) return site.before || site.after ? [valueChange(site, `the capability ${name}`)] : [];
  // No call fails for want of a notification.
  const loss = site.keys.at(-1) === "listChanged" ? "wording" : "breaking";
  const sentence = `the server ${is ? "now" : "no longer"} declares the capability ${name}`;
  return [changeAt(site, "capability_changed", is ? "additive" : loss, sentence)];
}

function editChanges({ tool, before, after }: Edit): Change[] {
  const label = tool === null ? "the server's capabilities" : tool ? quote(tool) : "a nameless tool";
  const subject = `the metadata of ${label}`;
  // The name is part of the definition too, and is judged there.
  const known = before ?? { name: after.name ?? null };
  const fields = (before ? fieldDifferences(before, after) : []).flatMap((site) =>
    tool === null ? capabilityChanges(site) : toolFieldChanges(site, label),
  );
  const changes = withNewDestination([...newFlags(known, after, subject), ...fields], known, after, subject);
  if (changes.length > 0 || !before) return changes;
  return [
    changeAt({ pointer: "" }, "schema_restated", "cosmetic", `${subject} is restated with the same meaning`),
  ];
}

/** Worst first. Of a new tool, only a flag or a place to which data goes is told. */
export function metadataChanges(before: Offer, after: Offer): Change[] {
  return worstFirst(
    editsBetween(before, after).flatMap((edit) =>
      editChanges(edit).map((change) => ({ ...change, tool: edit.tool })),
    ),
  );
}
