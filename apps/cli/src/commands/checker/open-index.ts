import type { Settings } from "../../command-line/settings.ts";
import type { IndexAnswer } from "../../lookups/index-answers.ts";

interface OpenIndex {
  ask(url: string): Promise<IndexAnswer>;
  close(): void;
}

/** Null without `--index`, and then none of its code is loaded. */
export async function openIndex(given: string | undefined, settings: Settings): Promise<OpenIndex | null> {
  if (given === undefined) return null;
  const { askIndex, IndexReader } = await import("../../lookups/index-answers.ts");
  const reader = new IndexReader(given, settings);
  return { ask: (url) => askIndex(reader, url), close: () => reader.close() };
}
