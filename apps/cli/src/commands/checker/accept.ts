import { UsageError, visible, visibleJson } from "@mcp-trust/core";
import {
  compareTargets,
  type DriftResult,
  isSeenHash,
  readLock,
  savePins,
  seenHashOf,
  type Target,
  urlTarget,
} from "@mcp-trust/engine";
import { urlIn } from "@mcp-trust/sources/pasted";
import type { Settings } from "../../command-line/settings.ts";
import { driftMarkdown, driftText } from "../../formats/drift.ts";
import { acceptCommand } from "../../formats/next-command.ts";
import { codeSpan, emit, notice } from "../../formats/output.ts";
import { checkerOptions } from "../../wiring/checker-options.ts";
import type { PinFlags } from "./baseline.ts";
import { pinnedTargets } from "./pinned-targets.ts";

interface AcceptFlags extends PinFlags {
  hash: string;
  reason: string;
  config?: string;
}

const EXIT_CODES = { accepted: 0, refused: 1, not_measured: 2 };

function soleTarget(targets: (Target | DriftResult)[], input: string, config: string | undefined): Target {
  const isMeant = ({ name, shown }: Target): boolean =>
    !config || name === input || shown === urlTarget(urlIn(input))?.shown;
  const [target, ...others] = targets.filter((one) => "id" in one).filter(isMeant);
  if (target && others.length === 0) return target;
  throw new UsageError(
    config
      ? `${config} has ${target ? "several such servers: give the name of one" : "no such server"}`
      : "accept takes one server. For one in a config, give its name or URL, and --config FILE",
  );
}

function whyRefused({ seen, severity }: DriftResult): string {
  if (seen?.unstableTools ?? seen?.unstableFields)
    return "Some of its tools differ from one read to the next, so no hash can hold: use mcp-trust baseline.";
  return `It no longer shows what that hash stands for${severity ? "" : ", and equals its pin"}.`;
}

export async function accept(settings: Settings, input: string, flags: AcceptFlags): Promise<void> {
  const [hash, reason] = [flags.hash.trim().toLowerCase(), flags.reason.trim()];
  if (!isSeenHash(hash))
    throw new UsageError("--hash must be the 32 hex digits that drift printed as seenHash");
  if (reason === "") throw new UsageError("--reason must say why the change is approved");
  const inputs = [flags.config ?? input];
  const { lock, targets } = await pinnedTargets(inputs, flags, flags.config ? () => {} : notice);
  const target = soleTarget(targets, input, flags.config);
  const options = { ...checkerOptions(settings, flags, inputs, [target]), method: flags.method };
  const [result] = await compareTargets([target], lock, options);
  if (!result) return;

  const { url, seen } = result;
  const pin =
    seen && seenHashOf(seen) === hash
      ? { name: result.name, ...seen, accepted: { hash, reason } }
      : undefined;
  // Read again, since another server may have been accepted while this one was asked.
  if (pin) savePins(readLock(lock.path), [{ url, pin, challenge: result.current }]);
  const status = pin ? "accepted" : seen ? "refused" : "not_measured";
  const message = pin
    ? `Accepted. Wrote ${lock.path}.`
    : `Not accepted. ${seen ? whyRefused(result) : "Its pin stays as it was."}`;
  const shown = { ...result, command: pin ? undefined : acceptCommand(target, result, flags) };
  const { severity, changes, notMeasured } = result;
  const seenHash = seen ? seenHashOf(seen) : null;
  emit(flags, {
    text: (paint) => `${driftText([shown], paint)}\n${visible(message)}`,
    markdown: () => `${driftMarkdown([shown])}\n${codeSpan(message)}`,
    json: () =>
      visibleJson({ schemaVersion: 1, url, status, message, seenHash, notMeasured, severity, changes }),
  });
  process.exitCode = EXIT_CODES[status];
}
