import type { Json } from "@mcp-trust/core";
import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";

/** JSON as people save it, with comments and trailing commas. An error names its line. */
export function parseJsonFile(text: string): Json {
  try {
    return JSON.parse(text);
  } catch {
    return parseLeniently(text.replace(/^[ \t]*#.*/gm, ""));
  }
}

function parseLeniently(text: string): Json {
  const errors: ParseError[] = [];
  let value: Json;
  try {
    value = parse(text, errors, { allowTrailingComma: true });
  } catch {
    throw new SyntaxError("it is nested too deep");
  }
  const [error] = errors;
  if (!error) return value;
  const line = text.slice(0, error.offset).split(/\r\n|\r|\n/).length;
  throw new SyntaxError(`line ${line} is not valid JSON (${printParseErrorCode(error.error)})`);
}
