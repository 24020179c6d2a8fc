import { createInterface } from "node:readline/promises";
import { UserError } from "@mcp-trust/core";

export interface Consent {
  yes?: boolean;
}

/** Asks only a person at a terminal, and throws unless they agree. */
export async function confirm(consequence: string, { yes }: Consent): Promise<void> {
  if (yes || !process.stdin.isTTY) return;
  const terminal = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) => terminal.once("close", () => resolve("")));
  const asked = terminal.question(`${consequence}. Go on? [y/N] `).catch(() => "");
  const answer = await Promise.race([asked, closed]);
  terminal.close();
  if (!/^y(?:es)?$/i.test(answer.trim())) throw new UserError("it was left as it is");
}
