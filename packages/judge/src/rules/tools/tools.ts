import { asArray, asObject, asString, isObject, type Json, plural } from "@mcp-trust/core";
import { shapeFault } from "../../schemas/tool-shape.ts";
import { type Definitions, eachTool, type FindingRule, nameOf, ofTools } from "../rule.ts";

const BYTES_PER_TOKEN = 4;
const MANY_TOKENS = 10_000;

/** Of the list as compact JSON. */
export function listSize(tools: readonly Json[]): { bytes: number; tokens: number } {
  const bytes = Buffer.byteLength(JSON.stringify(tools));
  return { bytes, tokens: Math.round(bytes / BYTES_PER_TOKEN) };
}

function whyUncallable(tool: Json): string | false {
  if (!isObject(tool)) return "is not an object";
  if (!asString(tool.name)) return "has no name";
  if (!isObject(tool.inputSchema)) return "has no inputSchema object";
  return tool.inputSchema.type !== "object" && "does not take an object";
}

function iconWithoutUri(tool: Json): string | false {
  const at = asArray(asObject(tool).icons).findIndex((icon) => {
    const src = asString(asObject(icon).src);
    return src !== null && !/^[a-z][a-z\d+.-]*:\S*$/i.test(src);
  });
  return at !== -1 && `icons[${at}].src is not an absolute URI`;
}

const SCHEMA_KEYS = ["inputSchema", "outputSchema", "input_schema", "output_schema", "parameters", "schema"];

function isSchema(value: Json | undefined): boolean {
  const { type, properties, _def, def } = asObject(value);
  // The last two are what JSON.stringify leaves of a Zod schema.
  return type === "object" || isObject(properties) || isObject(_def) || asString(asObject(def).type) !== null;
}

function schemaInAnnotations(tool: Json): string | false {
  const annotations = asObject(asObject(tool).annotations);
  if (isSchema(annotations)) return "annotations is itself a schema";
  const key = SCHEMA_KEYS.find((one) => isSchema(annotations[one]));
  if (key) return `annotations.${key} is a schema`;
  const isParameter = (value: Json): boolean =>
    /^(?:string|number|integer|boolean|array|object)$/.test(asString(asObject(value).type) ?? "");
  const takesNothing = Object.keys(asObject(asObject(asObject(tool).inputSchema).properties)).length === 0;
  return takesNothing && Object.values(annotations).some(isParameter) && "its parameters are in annotations";
}

export const toolRules: FindingRule<Definitions>[] = [
  {
    id: "invalid_tool",
    level: "error",
    title: "The official schema rejects a tool",
    why: "The official SDKs then reject the whole list, so one bad tool takes every other with it.",
    fix: "Correct the field that the message names. Leave an optional field out instead of sending null.",
    source: "MCP schema.json of the negotiated version, Tool (MUST)",
    owasp: ["MCP03"],
    judge: eachTool((tool, { protocolVersion }) => shapeFault(tool, protocolVersion)),
  },
  {
    id: "malformed_tool_definitions",
    level: "warn",
    title: "A tool cannot be called as defined",
    why: "Even a lenient client has no name to call, or no way to build the arguments.",
    fix: 'Give each tool a name and an inputSchema of type "object".',
    source: "MCP 2026-07-28, server/tools, Tool",
    owasp: ["MCP03"],
    judge: eachTool(whyUncallable),
  },
  {
    id: "icon_src_not_uri",
    level: "warn",
    title: "An icon's src is relative or inline",
    why: "The official SDKs accept the tool, but a client has no address to load its icon from.",
    fix: "Give an https URL, or a data: URI with the image in base64.",
    source: "MCP 2025-11-25, schema.json, Icon (format: uri)",
    owasp: [],
    judge: eachTool(iconWithoutUri),
  },
  {
    id: "duplicate_tool_names",
    level: "warn",
    title: "Some tools share a name",
    why: "A client calls a tool by name, so it cannot tell which one will run.",
    fix: "Rename or remove tools until each name appears once.",
    source: "MCP 2026-07-28, server/tools, Tool Names (SHOULD)",
    owasp: ["MCP03"],
    judge: ofTools(({ tools }) => {
      const seen = new Set<string>();
      const repeated = new Set<string>();
      for (const name of tools.map(nameOf).filter(Boolean)) (seen.has(name) ? repeated : seen).add(name);
      return [...repeated].map((tool) => ({ tool, text: "is the name of more than one tool" }));
    }),
  },
  {
    id: "unusual_tool_name",
    level: "warn",
    title: "A name has unusual characters or length",
    why: "Clients and model APIs pass names on as identifiers, and many refuse others.",
    fix: "Use 1 to 128 of the characters A-Z, a-z, 0-9, _, - and the dot.",
    source: "MCP 2026-07-28, server/tools, Tool Names (SHOULD)",
    owasp: [],
    judge: eachTool((tool) => !/^[\w.-]{0,128}$/.test(nameOf(tool)) && "is not a plain name"),
  },
  {
    id: "schema_in_annotations",
    level: "warn",
    title: "A schema sits in a tool's annotations",
    why: "No client looks for it there, so the model does not learn those parameters. A call of the TypeScript SDK's tool() with its arguments out of place does this.",
    fix: "Move it to inputSchema or outputSchema. With the TypeScript SDK, use registerTool with a Zod shape.",
    source: "MCP 2026-07-28, schema.json, ToolAnnotations",
    owasp: [],
    judge: eachTool(schemaInAnnotations),
  },
  {
    id: "no_tool_description",
    level: "info",
    title: "A tool has no description",
    why: "The model has only the name to decide when to use it.",
    fix: "Say what the tool does and when to use it.",
    source: "MCP 2026-07-28, server/tools, Tool (optional)",
    owasp: [],
    judge: eachTool(
      (tool) => isObject(tool) && !asString(asObject(tool).description)?.trim() && "has no description",
    ),
  },
  {
    id: "tool_list_size",
    level: "info",
    title: "The size of the tool list",
    why: "Most clients put the whole list into the model's context, in every conversation.",
    fix: `To get below ${plural(MANY_TOKENS, "token")}, offer fewer tools or shorten their descriptions and schemas.`,
    source: "Our estimate: compact JSON, at 4 bytes a token",
    owasp: [],
    judge(list) {
      const { bytes, tokens } = listSize(list.tools);
      const size = `${plural(list.tools.length, "tool")} in ${plural(bytes, "byte")}, about ${plural(tokens, "token")}.`;
      const outcome = ofTools(({ tools }) => tools.length > 0 && size)(list);
      return tokens < MANY_TOKENS ? { ...outcome, fix: "None is needed at this size." } : outcome;
    },
  },
];
