import { clip, isObject, type Json, pointerTo } from "@mcp-trust/core";
import { MATCHES_PER_KIND, type TextMatch } from "./excerpt.ts";
import { speakerOf } from "./excuses.ts";
import { matchHiddenCharacters } from "./hidden-characters.ts";
import { FLAG_KINDS, type FlagMatch } from "./kinds.ts";
import { matchWording } from "./wording.ts";

const POINTER_LENGTH = 300;

/** Most strings of a schema are a word or two, such as `type` or `page_size`, and ask for nothing. */
const PLAIN_NAME = /^[a-zA-Z$]?[a-z]{0,10}(?:[_A-Z][a-z]{0,10})?$/;
const SAMPLE_LISTS = new Set<unknown>(["examples", "enum"]);

type Path = (string | number)[];

/** Visits property names and strings, in an order that does not depend on the order of keys. */
function visitTexts(value: Json, path: Path, visit: (text: string, path: Path) => void): void {
  if (typeof value === "string") {
    visit(value, path);
  } else if (Array.isArray(value)) {
    value.forEach((item, index) => {
      path.push(index);
      visitTexts(item, path, visit);
      path.pop();
    });
  } else if (isObject(value)) {
    for (const key of Object.keys(value).sort()) {
      path.push(key);
      visit(key, path);
      visitTexts(value[key] ?? null, path, visit);
      path.pop();
    }
  }
}

/** Pattern matches in every string and property name, at most three a kind, in the order of the kinds. */
export function matchFlags(value: Json): FlagMatch[] {
  const matches: FlagMatch[] = [];
  const speaker = speakerOf(value);
  const keep = (match: TextMatch, path: Path): void => {
    if (matches.filter(({ kind }) => kind === match.kind).length === MATCHES_PER_KIND) return;
    matches.push({ ...match, pointer: clip(path.reduce<string>(pointerTo, ""), POINTER_LENGTH) });
  };
  visitTexts(value, [], (text, path) => {
    if (PLAIN_NAME.test(text)) return;
    const isName = path.length === 1 && path[0] === "name";
    for (const match of matchHiddenCharacters(text, isName)) keep(match, path);
    const setting = { ...speaker, isSample: SAMPLE_LISTS.has(path.at(-2)) };
    for (const match of matchWording(text, setting)) keep(match, path);
  });
  return FLAG_KINDS.flatMap((kind) => matches.filter((match) => match.kind === kind));
}
