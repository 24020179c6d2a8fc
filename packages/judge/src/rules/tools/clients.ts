import { asObject, asString, isObject, type Json, type JsonObject } from "@mcp-trust/core";
import { dialectNamed } from "../../schemas/dialects.ts";
import { partsOf } from "../../schemas/tool-schemas.ts";
import { pathOf } from "../../schemas/walk.ts";
import { type Definitions, eachTool, type FindingRule, nameOf, quoted } from "../rule.ts";

const CURSOR_NAME_LIMIT = 60;

interface Construct {
  id: string;
  title: string;
  /** What the named client does. */
  effect: string;
  fix: string;
  /** The public report, on GitHub. */
  report: string;
  find(tool: Json, list: Definitions): string | false | undefined;
}

function inInput(has: (schema: JsonObject) => boolean, what: string): Construct["find"] {
  return (tool) => {
    const part = partsOf(tool, "inputSchema").find(({ schema }) => has(schema));
    return part && `${pathOf(part)} ${what}`;
  };
}

const propertiesOf = (schema: JsonObject): JsonObject => asObject(schema.properties);

const CONSTRUCTS: Construct[] = [
  {
    id: "root_schema_combinator",
    title: "oneOf, anyOf or allOf at the root of an input schema",
    effect: "the Claude API answers 400, and Claude Code drops the tool",
    fix: "List every parameter under properties, and check how they combine in the handler.",
    report: "makenotion/notion-mcp-server#341",
    find(tool) {
      const keyword = ["oneOf", "anyOf", "allOf"].find((one) => one in asObject(asObject(tool).inputSchema));
      return keyword && `inputSchema has ${keyword} at its root`;
    },
  },
  {
    id: "output_schema_not_object",
    title: "An output schema that is not of type object",
    effect: "version 1 of the TypeScript SDK loses the whole list",
    fix: 'Wrap the output in an object, with "type": "object" at the root.',
    report: "opentokenz/mcpx#28",
    find(tool) {
      const { outputSchema } = asObject(tool);
      return isObject(outputSchema) && outputSchema.type !== "object" && "outputSchema is not of type object";
    },
  },
  {
    id: "boolean_property_schema",
    title: "A property whose schema is true",
    effect: "Claude Code loses the whole list",
    fix: "Write {} instead of true.",
    report: "anthropics/claude-code#92900",
    find(tool) {
      const field = ["inputSchema", "outputSchema"].find((one) =>
        Object.values(propertiesOf(asObject(asObject(tool)[one]))).includes(true),
      );
      return field && `a property of ${field} is true`;
    },
  },
  {
    id: "properties_as_array",
    title: "properties is an array",
    effect: "OpenAI answers 400",
    fix: "Send {} for no properties. PHP writes an empty map as [] unless it is cast to an object.",
    report: "shopware/shopware#18713",
    find: inInput(({ properties }) => Array.isArray(properties), "has an array as its properties"),
  },
  {
    id: "draft_07_output_schema",
    title: "An output schema in draft-07",
    effect: "Claude Code refuses the call",
    fix: "Leave $schema out of outputSchema, or write it in 2020-12.",
    report: "anthropics/claude-code#90549",
    find: (tool) =>
      dialectNamed(asString(asObject(asObject(tool).outputSchema).$schema) ?? "") === "draft-07" &&
      "outputSchema names draft-07",
  },
  {
    id: "boolean_exclusive_bound",
    title: "exclusiveMinimum or exclusiveMaximum is a boolean",
    effect: "the Claude API answers 400",
    fix: 'Give the bound itself, as in "exclusiveMinimum": 0.',
    report: "Dokploy/mcp#74",
    find: inInput(
      (schema) =>
        [schema.exclusiveMinimum, schema.exclusiveMaximum].some((bound) => typeof bound === "boolean"),
      "has a boolean exclusive bound",
    ),
  },
  {
    id: "unusual_property_key",
    title: "A parameter name that is long or has unusual characters",
    effect: "the Claude API answers 400",
    fix: "Use 1 to 64 of the characters A-Z, a-z, 0-9, _, - and the dot.",
    report: "ComposioHQ/composio#2330",
    find(tool) {
      const keys = Object.keys(propertiesOf(asObject(asObject(tool).inputSchema)));
      const key = keys.find((one) => !/^[\w.-]{1,64}$/.test(one));
      return key !== undefined && `has the parameter ${quoted(key)}`;
    },
  },
  {
    id: "array_without_items",
    title: "An array with no items",
    effect: "chat fails in VS Code Copilot",
    fix: 'Add items, if only as "items": {}.',
    report: "rootlyhq/rootly-mcp-server#82",
    find: inInput((schema) => [schema.type].flat().includes("array") && !("items" in schema), "has no items"),
  },
  {
    id: "pattern_lookaround",
    title: "Lookaround in a pattern",
    effect: "OpenAI refuses the request",
    fix: "Simplify the pattern, and check the rest in the handler.",
    report: "cline/cline#14019",
    find: inInput(
      ({ pattern }) => /\(\?<?[=!]/.test(asString(pattern)?.replace(/\\./g, "_") ?? ""),
      "has a pattern with lookaround",
    ),
  },
  {
    id: "ref_to_defs",
    title: "A $ref to $defs",
    effect: "Gemini CLI answers 400 or skips the tool",
    fix: "Write the definition out where it is used.",
    report: "google-gemini/gemini-cli#13326",
    find: inInput(({ $ref }) => asString($ref)?.startsWith("#/$defs/") ?? false, "refers to $defs"),
  },
  {
    id: "separator_in_tool_name",
    title: "A dot or slash in a tool's name",
    effect: "Copilot CLI answers 400",
    fix: "Use _ or - instead.",
    report: "github/copilot-cli#1879",
    find: (tool) => /[./]/.test(nameOf(tool)) && "has a dot or slash in its name",
  },
  {
    id: "long_tool_name",
    title: `The server's name and a tool's reach ${CURSOR_NAME_LIMIT} characters`,
    effect: "Cursor filters the tool out",
    fix: "Shorten the tool's name, or give the server a short name in the client's config.",
    report: "ComposioHQ/composio#2788",
    find: (tool, { serverName }) =>
      (serverName ?? "").length + nameOf(tool).length >= CURSOR_NAME_LIMIT &&
      `reaches ${CURSOR_NAME_LIMIT} characters${serverName ? ` with the server's name ${quoted(serverName)}` : ""}`,
  },
];

/** One rule for each construct that a named client is reported to break on. */
export const clientRules: FindingRule<Definitions>[] = CONSTRUCTS.map(
  ({ id, title, effect, fix, report, find }) => ({
    id,
    level: "warn",
    title,
    why: `As of the report, ${effect}. It is a note on compatibility, not on trust.`,
    fix,
    source: `https://github.com/${report.replace("#", "/issues/")}`,
    owasp: [],
    judge: eachTool((tool, list) => {
      const found = find(tool, list);
      return found && `${found}, so ${effect}`;
    }),
  }),
);
