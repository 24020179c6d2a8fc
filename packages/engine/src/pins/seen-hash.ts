import { hashValue } from "@mcp-trust/drift";
import type { LockEntry } from "./pin.ts";

/** Longer than our other hashes: a server writes both lists, and could find two that share 16 digits. */
const DIGITS = 32;

/** Stands for one server and all that its pin holds, apart from what the team wrote beside that. */
export function seenHashOf(entry: LockEntry): string {
  const seen = { ...entry, url: undefined, name: undefined, accepted: undefined };
  return hashValue(JSON.parse(JSON.stringify(seen))).digest.slice(0, DIGITS);
}

export function isSeenHash(text: string): boolean {
  return text.length === DIGITS && /^[\da-f]+$/.test(text);
}
