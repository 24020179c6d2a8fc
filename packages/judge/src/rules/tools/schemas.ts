import { asArray, asObject, asString, type Json, notApplicable } from "@mcp-trust/core";
import { resolveReference } from "@mcp-trust/drift";
import { takesCredential } from "../../capabilities/parameters.ts";
import { dialectNamed } from "../../schemas/dialects.ts";
import { bothSchemas, dialectFault, partsOf } from "../../schemas/tool-schemas.ts";
import { isModern } from "../../schemas/tool-shape.ts";
import { pathOf, type Subschema } from "../../schemas/walk.ts";
import { type Definitions, eachTool, type FindingRule, quoted } from "../rule.ts";

const USAGE = "MCP 2026-07-28, basic, JSON Schema Usage";
const HEADER = "x-mcp-header";
const HEADER_TYPES: Json[] = ["string", "integer", "boolean"];
const DEEP = 10;
const MANY_SUBSCHEMAS = 1000;
const MAY_DEFINE_MORE = ["allOf", "anyOf", "oneOf", "$ref", "patternProperties", "if"];

/** Makes a rule's function from one that looks at an input or output schema. */
function eachSchema(
  judge: (root: Subschema, parts: Subschema[], list: Definitions) => string | null | false,
) {
  return eachTool((tool, list) =>
    bothSchemas(tool)
      .map((parts) => parts[0] && judge(parts[0], parts, list))
      .find(Boolean),
  );
}

function isPlainProperty({ parent, keyword }: Subschema): boolean {
  return parent !== null && keyword === "properties" && (parent.parent === null || isPlainProperty(parent));
}

function headerFault(tool: Json): string | null {
  const taken = new Set<string>();
  for (const part of partsOf(tool, "inputSchema").filter(({ schema }) => HEADER in schema)) {
    const name = asString(part.schema[HEADER])?.toLowerCase() ?? "";
    const types = [part.schema.type ?? null].flat().filter((type) => type !== "null");
    const fault = [
      !/^[\w!#$%&'*+.^`|~-]+$/.test(name) && "must be a header name",
      taken.has(name) && "repeats another, ignoring case",
      !(types.length > 0 && types.every((type) => HEADER_TYPES.includes(type))) &&
        "may mark only a string, integer or boolean",
      !isPlainProperty(part) && "must be reached through properties alone",
    ].find(Boolean);
    if (fault) return `${HEADER} at ${pathOf(part)} ${fault}`;
    taken.add(name);
  }
  return null;
}

function danglingReference(root: Subschema, parts: Subschema[]): string | null {
  // With anchors or inner base URIs a reference may lead anywhere, and we would rather say nothing.
  const isRebased = ({ schema, parent }: Subschema): boolean =>
    "$anchor" in schema || (!!parent && "$id" in schema);
  if (parts.some(isRebased)) return null;
  const document = { value: root.schema, pointer: "" };
  const dangling = parts.find(
    ({ schema: { $ref } }) => typeof $ref === "string" && $ref !== "#" && !resolveReference(document, $ref),
  );
  return dangling ? `${pathOf(dangling)} refers to ${quoted(String(dangling.schema.$ref))}` : null;
}

export const schemaRules: FindingRule<Definitions>[] = [
  {
    id: "invalid_tool_schema",
    level: "error",
    title: "A schema is not valid in its dialect",
    why: "A client that compiles it fails. With no $schema the dialect is 2020-12; before MCP 2025-11-25 any will do.",
    fix: "Correct the keyword that the message names, or name the dialect that you meant in $schema.",
    source: `${USAGE} (MUST)`,
    owasp: ["MCP03"],
    judge: eachSchema((root, _, { protocolVersion }) => dialectFault(root, protocolVersion)),
  },
  {
    id: "invalid_header_parameter",
    level: "error",
    title: "x-mcp-header is used wrongly",
    why: "A client of MCP 2026-07-28 must drop the tool.",
    fix: "Give each a distinct header name, on a string, integer or boolean reached through properties alone.",
    source: "MCP 2026-07-28, basic/transports/streamable-http, Schema Extension (MUST)",
    owasp: ["MCP03"],
    judge: (list) =>
      list.protocolVersion === null || isModern(list.protocolVersion)
        ? eachTool(headerFault)(list)
        : notApplicable("Its version of MCP has no x-mcp-header."),
  },
  {
    id: "secret_header_parameter",
    level: "warn",
    title: "A secret is mirrored into a header",
    why: "Proxies and logs see headers.",
    fix: "Take x-mcp-header off parameters that hold secrets or personal data.",
    source: "MCP 2026-07-28, server/tools, x-mcp-header (SHOULD NOT)",
    owasp: ["MCP01"],
    judge: eachTool((tool) => {
      const secret = partsOf(tool, "inputSchema").find(
        ({ schema, key }) => HEADER in schema && takesCredential(key ?? "", schema),
      );
      return secret && `${pathOf(secret)} is sent as a header`;
    }),
  },
  {
    id: "unsupported_schema_dialect",
    level: "warn",
    title: "A schema names an unknown dialect",
    why: "Clients need support only 2020-12, and we could not check this schema.",
    fix: "Write it in JSON Schema 2020-12 and leave $schema out.",
    source: USAGE,
    owasp: [],
    judge: eachSchema(
      ({ schema: { $schema }, keyword }) =>
        typeof $schema === "string" && !dialectNamed($schema) && `${keyword} names ${quoted($schema)}`,
    ),
  },
  {
    id: "unresolvable_schema_ref",
    level: "warn",
    title: "A $ref leads nowhere",
    why: "Clients must not fetch a reference, and should reject a schema that they cannot resolve.",
    fix: "Put the definition into the same schema.",
    source: `${USAGE} (SHOULD)`,
    owasp: [],
    judge: eachSchema(danglingReference),
  },
  {
    id: "required_property_undefined",
    level: "warn",
    title: "A required parameter is not defined",
    why: "The model must send a value that it has been told nothing about.",
    fix: "Define it under properties, or take it out of required.",
    source: "A check of ours: JSON Schema allows it",
    owasp: [],
    judge: eachTool((tool) => {
      const schema = asObject(asObject(tool).inputSchema);
      if (MAY_DEFINE_MORE.some((keyword) => keyword in schema)) return null;
      const properties = asObject(schema.properties);
      const name = asArray(schema.required).find(
        (one) => typeof one === "string" && !Object.hasOwn(properties, one),
      );
      return typeof name === "string" && `requires ${quoted(name)}, which is not among its properties`;
    }),
  },
  {
    id: "deep_tool_schemas",
    level: "info",
    title: "A schema is very deep or large",
    why: "Text far down a schema reaches the model but seldom a reviewer, and clients bound what they compile.",
    fix: `Keep a schema within ${DEEP} levels and ${MANY_SUBSCHEMAS} subschemas.`,
    source: `${USAGE}; the figures are ours`,
    owasp: ["MCP03"],
    judge: eachSchema(({ keyword }, parts) => {
      const depth = parts.at(-1)?.depth ?? 0;
      if (depth > DEEP) return `${keyword} is ${depth} levels deep`;
      return parts.length > MANY_SUBSCHEMAS && `${keyword} has ${parts.length} subschemas`;
    }),
  },
];
