import type { Json } from "@mcp-trust/core";
import type { HashedList, Metadata } from "@mcp-trust/drift";

/** Canonical JSON texts by key. */
export type Texts = Map<string, string>;

export const LIST_PREFIX = "list:";

/** Lists have keys of their own: a server could send, as one "tool", the very text of another's list. */
export function listKey(digest: string): string {
  return LIST_PREFIX + digest;
}

export function textsOfList({ digest, tools }: HashedList): [string, string][] {
  const members = JSON.stringify(tools.map((tool) => tool.digest));
  return [[listKey(digest), members], ...tools.map((tool): [string, string] => [tool.digest, tool.text])];
}

export function toolsOf(digest: string | null | undefined, texts: Texts): Json[] {
  const members: string[] = digest ? JSON.parse(texts.get(listKey(digest)) ?? "[]") : [];
  return members.map((member) => JSON.parse(texts.get(member) ?? "null"));
}

export function instructionsOf(digest: string | null | undefined, texts: Texts): string | null {
  return digest ? JSON.parse(texts.get(digest) ?? "null") : null;
}

export function storedMetadata(digest: string | null | undefined, texts: Texts): Metadata | null {
  return digest ? JSON.parse(texts.get(digest) ?? "null") : null;
}
