import { writeFileSync } from "node:fs";
import { styleText } from "node:util";
import { messageOf, UsageError, visible } from "@mcp-trust/core";

export type Style = Parameters<typeof styleText>[0];
export type Paint = (style: Style, text: string) => string;
type Renderers = Record<string, (paint: Paint) => string>;

export interface OutputOptions {
  format: string;
  /** Further copies of the report, each as `FORMAT:FILE`. */
  output?: string[];
}

const plain: Paint = (_, text) => text;

function wantsColours({ NO_COLOR, FORCE_COLOR }: NodeJS.ProcessEnv): boolean {
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== "0" : process.stdout.isTTY && process.stdout.hasColors();
}

/** Hostile text in Markdown: inside a code span nothing is a link, a mention, an image or HTML. */
export function codeSpan(text: string): string {
  return `\`${visible(text).replaceAll("`", "'") || " "}\``;
}

export function notice(text: string): void {
  console.error(visible(text));
}

export function saveFile(path: string, text: string | Buffer): void {
  try {
    writeFileSync(path, Buffer.concat([Buffer.from(text), Buffer.from("\n")]));
  } catch (error) {
    throw new UsageError(`${path} cannot be written: ${messageOf(error)}`);
  }
}

export function emit({ format, output = [] }: OutputOptions, renderers: Renderers): void {
  console.log(renderers[format]?.(wantsColours(process.env) ? styleText : plain));
  for (const copy of output) {
    const [kind = "", ...path] = copy.split(":");
    saveFile(path.join(":"), renderers[kind]?.(plain) ?? "");
  }
}
