import type { Change } from "../change.ts";
import { worstFirst } from "../severity.ts";
import { withNewDestination } from "./new-destinations.ts";
import { newFlags } from "./new-flags.ts";
import { textChange } from "./text.ts";

const SUBJECT = "the instructions text";

/** Empty exactly when the two are equal. */
export function instructionChanges(before: string | null, after: string | null): Change[] {
  if (before === after) return [];
  const changes = [...newFlags(before, after, SUBJECT), textChange({ pointer: "", before, after }, SUBJECT)];
  return worstFirst(withNewDestination(changes, before, after, SUBJECT));
}
