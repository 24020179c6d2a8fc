import { clip, isObject, pointerTo, visible } from "@mcp-trust/core";
import type { ValidateCard } from "../report.ts";
import { SCHEMA_URL } from "../standard.ts";
import { isUri } from "./uri.ts";

/** It names the place, and never quotes the value. */
export interface Problem {
  pointer: string;
  message: string;
}

type Shape = (value: unknown, pointer: string) => Problem[];

export const NAME_PATTERN = /^[a-zA-Z0-9.-]+\/[a-zA-Z0-9._-]+$/;
const REMOTE_URL = /^(?:https?:\/\/\S+|\{[a-zA-Z_]\w*\}\S*)$/;

const is =
  (holds: (value: unknown) => boolean, message: string): Shape =>
  (value, pointer) =>
    holds(value) ? [] : [{ pointer, message }];

const string = is((value) => typeof value === "string", "must be a string");
const boolean = is((value) => typeof value === "boolean", "must be true or false");
const anyObject = is(isObject, "must be an object");

function text(holds: (value: string) => boolean, message: string): Shape {
  return (value, pointer) =>
    (typeof value === "string" ? is(() => holds(value), message) : string)(value, pointer);
}

/** JSON Schema counts code points. */
export function lengthOf(value: string): number {
  return [...value].length;
}

function sized(least: number, most: number): Shape {
  const fits = (value: string): boolean => lengthOf(value) >= least && lengthOf(value) <= most;
  return text(fits, `must have ${least > 0 ? `${least} to` : "at most"} ${most} characters`);
}

function oneOf(...values: string[]): Shape {
  return text((value) => values.includes(value), `must be one of ${values.join(", ")}`);
}

function listOf(item: Shape): Shape {
  return (value, pointer) =>
    Array.isArray(value)
      ? value.flatMap((one, at) => item(one, pointerTo(pointer, at)))
      : [{ pointer, message: "must be an array" }];
}

function mapOf(item: Shape): Shape {
  return (value, pointer) =>
    isObject(value)
      ? Object.entries(value).flatMap(([key, one]) => item(one, pointerTo(pointer, clip(key, 60))))
      : anyObject(value, pointer);
}

/** Every object is open: other members are allowed. */
function object(required: Record<string, Shape>, optional: Record<string, Shape>): Shape {
  const members = Object.entries({ ...required, ...optional });
  return (value, pointer) => {
    if (!isObject(value)) return anyObject(value, pointer);
    return members.flatMap(([key, shape]) => {
      if (value[key] !== undefined) return shape(value[key], `${pointer}/${key}`);
      return key in required ? [{ pointer: `${pointer}/${key}`, message: "is missing" }] : [];
    });
  };
}

const uri = text(isUri, "must be an absolute URI");

const INPUT = {
  description: string,
  default: string,
  placeholder: string,
  value: string,
  choices: listOf(string),
  format: oneOf("string", "number", "boolean", "filepath"),
  isRequired: boolean,
  isSecret: boolean,
};
const variables = mapOf(object({}, INPUT));

const remote = object(
  {
    type: oneOf("streamable-http", "sse"),
    url: text(
      (url) => REMOTE_URL.test(url),
      "must start with http://, https:// or a {variable}, with no space",
    ),
  },
  {
    supportedProtocolVersions: listOf(string),
    variables,
    headers: listOf(object({ name: string }, { ...INPUT, variables })),
    extensionsInfo: mapOf(anyObject),
  },
);

const card = object(
  {
    $schema: text((url) => url === SCHEMA_URL, "must be the URL of the v1 schema"),
    name: text(
      (name) => NAME_PATTERN.test(name) && name.length <= 200,
      "must be NAMESPACE/NAME, of at most 200 letters, digits, dots and hyphens",
    ),
    version: sized(0, 255),
    description: sized(1, 100),
  },
  {
    title: sized(1, 100),
    websiteUrl: uri,
    _meta: anyObject,
    repository: object({ url: uri, source: string }, { subfolder: string, id: string }),
    icons: listOf(
      object({ src: uri }, { mimeType: string, sizes: listOf(string), theme: oneOf("light", "dark") }),
    ),
    remotes: listOf(remote),
  },
);

/** What the v1 schema rejects. Like the schema, it lets a range or an empty string through as a version. */
export function problemsOf(value: unknown): Problem[] {
  return card(value, "");
}

const SHOWN = 5;

/** The first few, on one line. */
export function someOf(texts: readonly string[]): string {
  const shown = texts.slice(0, SHOWN).map((one) => clip(visible(clip(one, 200)), 200));
  return shown.join("; ") + (texts.length > SHOWN ? `; and ${texts.length - SHOWN} more` : "");
}

export function describeProblems(problems: Problem[]): string | null {
  const lines = problems.map(({ pointer, message }) => `${pointer || "the card"} ${message}`);
  return lines.length > 0 ? someOf(lines) : null;
}

export const validateCard: ValidateCard = (value) => describeProblems(problemsOf(value));
