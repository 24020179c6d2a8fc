import type { HashedList } from "@mcp-trust/drift";

/** Canonical JSON texts by key. */
export type Texts = Map<string, string>;

export const LIST = "list:";

/** Lists have keys of their own: a server could send, as one "tool", the very text of another's list. */
export function listKey(digest: string): string {
  return LIST + digest;
}

export function textsOfList({ digest, tools }: HashedList): [string, string][] {
  const members = JSON.stringify(tools.map((tool) => tool.digest));
  return [[listKey(digest), members], ...tools.map((tool): [string, string] => [tool.digest, tool.text])];
}
