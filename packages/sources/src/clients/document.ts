import type { Json } from "@mcp-trust/core";
import { parseJsonFile } from "../json-file.ts";

// A parser's own message quotes the lines around a fault, which may hold a secret. Ours name only the line.

const MAX_YAML_LENGTH = 2 ** 20;
const MAX_BLOCKS = 100;
const OPENS_AS_TOML = /^\s*(?:\[\[?[a-z_][\w-]*[\].]|[\w.-]+\s*=)/i;
const OPENS_AS_YAML = /^\s*(?:---|%YAML|[\w.$-]+:(?:\s|$))/;
const FENCE = /^\s*(?:```|~~~)[`~]*\s*(\w*)/;
const DATA_LANGUAGE = /^(?:json[c5]?|js|javascript|toml|ya?ml|te?xt|plaintext|)$/i;

function openingOf(text: string): string {
  return text
    .replace(/^[ \t]*(?:#|\/\/).*/gm, "")
    .trimStart()
    .slice(0, 2000);
}

/** A file's name tells first, then how it opens. Null for JSON and all else. */
export function syntaxOf(path: string, text: string): "toml" | "yaml" | null {
  if (/\.toml$/i.test(path)) return "toml";
  if (/\.ya?ml$/i.test(path)) return "yaml";
  const opening = openingOf(text);
  return OPENS_AS_TOML.test(opening) ? "toml" : OPENS_AS_YAML.test(opening) ? "yaml" : null;
}

/** What Markdown fences hold, each on its own line numbers. With no fence, the whole text. */
export function withoutFences(path: string, text: string): string[] {
  if (/\.(?:toml|ya?ml)$/i.test(path) ? !FENCE.test(text) : !/^[ \t]*(?:```|~~~)/m.test(text)) return [text];
  const lines = text.split(/\r\n|\r|\n/);
  const fences = lines.flatMap((line, at) => (FENCE.test(line) ? [at] : []));
  if (fences.length > 2 * MAX_BLOCKS) throw new SyntaxError(`it has over ${MAX_BLOCKS} code blocks`);
  const blocks = fences.flatMap((start, nth) => {
    const isData = nth % 2 === 0 && DATA_LANGUAGE.test(FENCE.exec(lines[start] ?? "")?.[1] ?? "");
    const block = isData ? lines.slice(start + 1, fences[nth + 1]).join("\n") : "";
    return block.trim() === "" ? [] : ["\n".repeat(start + 1) + block];
  });
  return blocks.length > 0 ? blocks : [text];
}

async function parseToml(text: string): Promise<Json> {
  const { parse, TomlError } = await import("smol-toml");
  try {
    return JSON.parse(JSON.stringify(parse(text)));
  } catch (error) {
    throw new SyntaxError(`${error instanceof TomlError ? `line ${error.line}` : "it"} is not valid TOML`);
  }
}

async function parseYaml(text: string): Promise<Json> {
  if (text.length > MAX_YAML_LENGTH) throw new SyntaxError("it is over 1 MiB, the limit for YAML");
  const { default: yaml } = await import("yaml");
  try {
    // The test for repeated keys takes quadratic time. As in JSON, the last one counts.
    const options = { logLevel: "error", merge: true, uniqueKeys: false } as const;
    return JSON.parse(JSON.stringify(yaml.parse(text, options)));
  } catch (error) {
    const line = error instanceof yaml.YAMLError ? error.linePos?.[0].line : undefined;
    throw new SyntaxError(`${line ? `line ${line}` : "it"} is not valid YAML`);
  }
}

/** JSON, TOML or YAML. Docs often show JSON without its outer braces, so those are added. */
export async function parseDocument(path: string, text: string): Promise<Json> {
  const syntax = syntaxOf(path, text);
  if (syntax) return syntax === "toml" ? parseToml(text) : parseYaml(text);
  return parseJsonFile(
    /^"[^"\n]*"\s*:/.test(openingOf(text)) ? `{${text.replace(/^[ \t]*#.*/gm, "")}\n}` : text,
  );
}
