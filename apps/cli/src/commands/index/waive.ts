import { plural, UsageError, UserError, visible } from "@mcp-trust/core";
import { FLAG_KINDS, type FlagKind } from "@mcp-trust/judge";
import { addWaiver, type Database, kindsRaisedBy, listWaivers, removeWaiver } from "@mcp-trust/store";
import type { Settings } from "../../command-line/settings.ts";
import { withDatabase } from "../../wiring/crawler.ts";

const LONGEST_REASON = 500;

async function add(db: Database, toolHash: string, kind: FlagKind, reason: string): Promise<void> {
  const raised = await kindsRaisedBy(db, toolHash);
  if (!raised.includes(kind)) {
    const hint =
      raised.length > 0 ? `it raises ${raised.join(", ")}` : "take toolHash from a report's flagMatches";
    throw new UserError(`no ${kind} flag is raised by the tool hash ${toolHash}: ${hint}`);
  }
  const urls = await addWaiver(db, { toolHash, kind, reason });
  console.log(`Waived until that definition changes. Graded again: ${plural(urls.length, "report")}.`);
}

async function remove(db: Database, toolHash: string, kind: FlagKind): Promise<void> {
  const urls = await removeWaiver(db, { toolHash, kind });
  if (urls === null) throw new UserError(`there is no waiver of ${kind} for ${toolHash}`);
  console.log(`The waiver has ended. Graded again: ${plural(urls.length, "report")}.`);
}

export async function waive(
  settings: Settings,
  toolHash: string | undefined,
  kindName: string | undefined,
  options: { reason?: string; remove?: boolean },
): Promise<void> {
  if (toolHash === undefined) {
    const waivers = await withDatabase(settings, listWaivers);
    return console.log(
      waivers.map((w) => `${w.toolHash}  ${w.kind}  ${visible(w.reason)}`).join("\n") || "No waivers.",
    );
  }
  const kind = FLAG_KINDS.find((one) => one === kindName);
  const reason = options.reason?.trim() ?? "";
  if (!/^[0-9a-f]{16}$/.test(toolHash))
    throw new UsageError("a tool hash is 16 hex digits, from a report's flagMatches");
  if (!kind) throw new UsageError(`the kind must be one of ${FLAG_KINDS.join(", ")}`);
  if (options.remove) return withDatabase(settings, (db) => remove(db, toolHash, kind));
  if (reason === "" || reason.length > LONGEST_REASON) {
    throw new UsageError(`a waiver needs a public --reason of at most ${LONGEST_REASON} characters`);
  }
  await withDatabase(settings, (db) => add(db, toolHash, kind, reason));
}
