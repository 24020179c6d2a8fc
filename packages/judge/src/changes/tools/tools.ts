import { asObject, isObject, type JsonObject, plural } from "@mcp-trust/core";
import {
  type HashedList,
  type HashedTool,
  identityOf,
  pairUp,
  sameValue,
  schemaDifferences,
  toolsByName,
} from "@mcp-trust/drift";
import { onlyReads } from "../../capabilities/names.ts";
import { type Change, changeAt, type Site } from "../change.ts";
import { quote } from "../phrases.ts";
import { worstFirst, worstSeverity } from "../severity.ts";
import { swapAcrossFields } from "../text/destinations.ts";
import { withNewDestination } from "../text/new-destinations.ts";
import { newFlags } from "../text/new-flags.ts";
import { valueChange } from "../value.ts";
import { withToolWarning } from "../warnings.ts";
import { annotationChanges } from "./annotations.ts";
import { dialectChanged, inputChange, outputChange, type ToolContext } from "./schema.ts";

const LONG_NAME = 256;
const CHANGES_PER_LONG_NAME = 5;

const labelOf = (name: string): string => (name ? quote(name) : "a nameless tool");

function schemaChanges(site: Site, judge: typeof inputChange, context: ToolContext): Change[] {
  const regenerated = context.regenerated || dialectChanged(site.before, site.after);
  return schemaDifferences(site.before ?? {}, site.after ?? {}, site.pointer).flatMap(
    (difference) => judge(difference, { ...context, regenerated }) ?? [],
  );
}

function fieldChanges(field: string, site: Site, context: ToolContext): Change[] {
  const { tool } = context;
  if (field === "annotations") return annotationChanges(site, tool);
  if (field === "inputSchema") return schemaChanges(site, inputChange, context);
  if (field !== "outputSchema") return [valueChange(site, `the ${field} of ${tool}`)];
  if (site.before === undefined)
    return [changeAt(site, "output_changed", "additive", `${tool} now declares its output`)];
  if (site.after === undefined)
    return [changeAt(site, "output_changed", "breaking", `${tool} no longer declares its output`)];
  return schemaChanges(site, outputChange, context);
}

const RESTATED = new Map([
  ["inputSchema", "input schema"],
  ["outputSchema", "output schema"],
  ["annotations", "annotations"],
]);

function definitionChanges(before: JsonObject, after: JsonObject, context: ToolContext): Change[] {
  return ["name", "title", "description", ...RESTATED.keys()].flatMap((field) => {
    const site = { pointer: `/${field}`, before: before[field], after: after[field] };
    if (sameValue(site.before, site.after)) return [];
    const changes = fieldChanges(field, site, context);
    const sentence = `${context.tool} restates its ${RESTATED.get(field)} with the same meaning`;
    return changes.length > 0 ? changes : [changeAt(site, "schema_restated", "cosmetic", sentence)];
  });
}

function editChanges(
  { value: before }: HashedTool,
  { value: after, name }: HashedTool,
  regenerated: boolean,
): Change[] {
  const tool = labelOf(name);
  const changes =
    isObject(before) && isObject(after)
      ? definitionChanges(before, after, { tool, onlyReads: onlyReads(name), regenerated })
      : [valueChange({ pointer: "", before, after }, tool)];
  const hasSwap = changes.some((change) => change.type === "destination_swapped");
  const swap = hasSwap ? null : swapAcrossFields(before, after, tool);
  return [
    ...newFlags(before, after, tool),
    ...withNewDestination([...(swap ? [swap] : []), ...changes], before, after, tool),
  ];
}

function additionChanges({ name, value }: HashedTool, nameWasTaken: boolean): Change[] {
  const what = nameWasTaken ? `another tool named ${quote(name)}` : `new tool ${quote(name)}`;
  const sentence = name ? what : "new tool with no name";
  const added = changeAt({ pointer: "", after: value }, "tool_added", "additive", sentence);
  return [
    ...newFlags(null, value, labelOf(name)),
    ...withNewDestination([withToolWarning(added, value, name)], null, value, labelOf(name)),
  ];
}

function removalChange({ name, value }: HashedTool, nameRemains: boolean): Change {
  const what = name && nameRemains ? `one of the tools named ${quote(name)}` : labelOf(name);
  return changeAt({ pointer: "", before: value }, "tool_removed", "breaking", `${what} was removed`);
}

function namesakeChanges(before: HashedTool[], after: HashedTool[], regenerated: boolean): Change[] {
  const differing = pairUp(before, after, (tool) => tool.digest);
  const description = (tool: HashedTool): string => identityOf(asObject(tool.value).description ?? null);
  const { pairs, removed, added } = pairUp(differing.removed, differing.added, description, () => "");
  return [
    ...pairs.flatMap(([old, next]) => editChanges(old, next, regenerated)),
    ...removed.map((tool) => removalChange(tool, after.length > 0)),
    ...added.flatMap((tool) => additionChanges(tool, before.length > 0)),
  ];
}

/** An author closes one schema; when all are closed at once and none was before, a generator did it. */
function allClosedAtOnce(before: HashedList, after: HashedList): boolean {
  const inputOf = (tool: HashedTool): JsonObject => asObject(asObject(tool.value).inputSchema);
  const isClosed = (input: JsonObject): boolean => input.additionalProperties === false;
  if (before.tools.map(inputOf).some(isClosed)) return false;
  const inputs = after.tools
    .map(inputOf)
    .filter((input) => isClosed(input) || Object.keys(asObject(input.properties)).length > 0);
  return inputs.length > 1 && inputs.every(isClosed);
}

/** Every change repeats its tool's name, so an absurdly long name gets only its worst few. */
function affordable(changes: Change[], name: string): Change[] {
  if (name.length <= LONG_NAME || changes.length <= CHANGES_PER_LONG_NAME) return changes;
  const sorted = worstFirst(changes);
  const rest = sorted.slice(CHANGES_PER_LONG_NAME);
  const severity = worstSeverity(rest.map((change) => change.severity));
  const sentence = `${quote(name)} has ${plural(rest.length, "more change")}`;
  return [
    ...sorted.slice(0, CHANGES_PER_LONG_NAME),
    changeAt({ pointer: "" }, "other_change", severity, sentence),
  ];
}

/** Worst first, then by tool name. Every name whose definitions differ has a change, and no other has. */
export function toolChanges(before: HashedList, after: HashedList): Change[] {
  if (before.digest === after.digest) return [];
  const [old, next] = [toolsByName(before), toolsByName(after)];
  const regenerated = allClosedAtOnce(before, after);
  const changes = [...new Set([...old.keys(), ...next.keys()])].sort().flatMap((tool) => {
    const found = namesakeChanges(old.get(tool) ?? [], next.get(tool) ?? [], regenerated);
    return affordable(found, tool).map((change) => ({ ...change, tool }));
  });
  return worstFirst(changes);
}
