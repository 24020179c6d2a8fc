// Lists what a build offers to other programs, one line for each thing, by running the build.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "yaml";
import { fieldsOf, schemaFields } from "./compare.ts";

const matches = (text, pattern) => [...text.matchAll(pattern)].map(([whole, group]) => group ?? whole);

/** Commands, flags with their choices, and the settings' variables, from each `--help`. */
export async function commandLine(product, words = []): Promise<string[]> {
  const help = await product.must([...words, "--help"]);
  const command = ["mcp-trust", ...words].join(" ");
  const options = matches(help, /^ {2}-.*(?:\n {3,}.*)*/gm).flatMap((option) => {
    const flags = matches(option.trim().split("  ")[0], /(?<!\S)--?[\w-]+/g);
    const choices = matches(/\(choices:([^)]*)/.exec(option)?.[1] ?? "", /"(.+?)"/g);
    const variables = matches(option, /\[([A-Z_]+)\]/g);
    return [...flags, ...[...choices, ...variables].map((detail) => `${flags.at(-1)} ${detail}`)];
  });
  const names = matches(help.split(/^Commands:$/m)[1] ?? "", /^ {2}([a-z][\w-]*)/gm);
  const lines = [command, ...options.map((option) => `${command} ${option}`)];
  for (const name of names.filter((one) => one !== "help"))
    lines.push(...(await commandLine(product, [...words, name])));
  return lines;
}

export async function ruleIds(product): Promise<string[]> {
  return matches(await product.must(["explain"]), /^ {2}\w+ +(\S+)/gm);
}

/** The package's commands, the values and types of each entry point, and the action's inputs and outputs. */
export function packageExports(root): string[] {
  const read = (path) => readFileSync(join(root, path), "utf8");
  const { name, bin, exports } = JSON.parse(read("package.json"));
  const entryPoints = Object.entries(exports).flatMap(([path, { types }]) => {
    const specifier = name + path.slice(1);
    if (!types) return specifier;
    const program = `console.log(Object.keys(await import("${specifier}")).join(" "))`;
    const values = execFileSync(process.execPath, ["--input-type=module", "-e", program], { cwd: root });
    const typeNames = matches(read(types), /^export (?:interface|type) (\w+)/gm).map(
      (type) => `type ${type}`,
    );
    return [...matches(String(values), /\S+/g), ...typeNames].map((one) => `${specifier}: ${one}`);
  });
  const { inputs, outputs } = parse(read("action.yml"));
  const action = [
    ...Object.keys(inputs).map((input) => `action input ${input}`),
    ...Object.keys(outputs).map((output) => `action output ${output}`),
  ];
  return [...Object.keys(bin), ...entryPoints, ...action];
}

/** Each operation of an OpenAPI document, with its parameters, statuses and fields. */
function apiOperations({ paths }): string[] {
  const bodyFields = (body, name) => schemaFields(body?.content?.["application/json"]?.schema, name);
  return Object.entries(paths).flatMap(([path, operations]) =>
    Object.entries(operations).flatMap(([verb, { parameters = [], requestBody, responses }]) =>
      [
        ...parameters.filter((one) => one.in === "query").map(({ name }) => `?${name}`),
        ...bodyFields(requestBody, "request"),
        ...Object.entries(responses).flatMap(([status, body]) => [status, ...bodyFields(body, status)]),
      ].map((part) => `${verb} ${path} ${part}`),
    ),
  );
}

/** Each string in the built code that looks like a path. It finds routes that no page links to, such as /readyz. */
export function pathsInCode(root): string[] {
  const dist = join(root, "dist");
  return readdirSync(dist)
    .filter((name) => name.endsWith(".js"))
    .flatMap((name) => matches(readFileSync(join(dist, name), "utf8"), /"(\/(?!\/)[\w./-]*)"/g));
}

/** Styles and scripts are the pages' own business, and may be renamed. */
export const isAsset = (path) => /\.(?:css|js)$/.test(path);

/** How the server answers each of these paths that it knows, with the fields of each JSON answer. */
export async function routeAnswers(origin, paths): Promise<string[]> {
  const lines = [];
  for (const path of new Set(paths)) {
    const response = await fetch(origin + path, { redirect: "manual" });
    const body = await response.text();
    if (response.status === 404) continue;
    const type = response.headers.get("content-type")?.split(";")[0] ?? "";
    lines.push(`GET ${path} ${response.status} ${type}`);
    if (path.endsWith("openapi.json")) lines.push(...apiOperations(JSON.parse(body)));
    else if (path.endsWith(".schema.json")) lines.push(...schemaFields(JSON.parse(body), path));
    else if (type.endsWith("json")) lines.push(...fieldsOf(JSON.parse(body), path));
  }
  return lines;
}

export async function metricNames(origin): Promise<string[]> {
  return matches(await (await fetch(`${origin}/metrics`)).text(), /^# TYPE (.*)/gm);
}
