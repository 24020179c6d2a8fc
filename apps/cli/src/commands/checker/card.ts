import { DEFAULT_LIMITS, type DiscoveryReport } from "@mcp-trust/card";
import { typedUrl, UsageError, visibleJson } from "@mcp-trust/core";
import {
  type CardCheckOptions,
  checkCardFile,
  checkCards,
  isFile,
  readCardFile,
  shownPath,
  warnOfCredential,
} from "@mcp-trust/engine";
import { urlIn } from "@mcp-trust/sources/pasted";
import type { Settings } from "../../command-line/settings.ts";
import { cardMarkdown, cardSarif, cardText } from "../../formats/card.ts";
import { emit, notice, type OutputOptions } from "../../formats/output.ts";
import { probeOptions } from "../../wiring/probe-options.ts";

interface CardFlags extends OutputOptions, Pick<CardCheckOptions, "registryName" | "transport"> {
  cardUrl?: string;
  catalogUrl?: string;
  requireCard?: boolean;
}

function optionsOf(settings: Settings, { registryName, transport }: CardFlags): CardCheckOptions {
  const { egress } = probeOptions(settings);
  const { registry, given, timeoutMs } = settings;
  return {
    egress,
    registryName,
    transport,
    timeoutMs: given.has("timeoutMs") ? timeoutMs : DEFAULT_LIMITS.timeoutMs,
    lookUp: registry
      ? async (names) => (await import("../../lookups/card-registry.ts")).lookUpNames(names, registry, egress)
      : undefined,
  };
}

/** The codes of mcp-server-card-check. */
function exitCodeOf(
  { answered, mustFailures, cards, results }: DiscoveryReport,
  { requireCard }: CardFlags,
): number {
  if (!answered) return 2;
  if (mustFailures > 0 || (requireCard && cards.length === 0)) return 1;
  return results.some(({ crashed, level }) => crashed && level === "must") ? 2 : 0;
}

export async function card(settings: Settings, target: string, flags: CardFlags): Promise<void> {
  const { cardUrl, catalogUrl } = flags;
  const options = optionsOf(settings, flags);
  const file = isFile(target) ? shownPath(target) : undefined;
  if (file && (cardUrl ?? catalogUrl))
    throw new UsageError("--card-url and --catalog-url go with a URL, not a file");
  for (const url of file ? [] : [target, cardUrl, catalogUrl])
    warnOfCredential(typedUrl(urlIn(url ?? "")), notice);
  const report = file
    ? await checkCardFile(file, readCardFile(target, notice), options)
    : await checkCards({ mcpUrl: target, cardUrl, catalogUrl }, options);
  emit(flags, {
    text: (paint) => cardText(report, paint),
    markdown: () => cardMarkdown(report),
    json: () => visibleJson(report),
    sarif: () => visibleJson(cardSarif(report, file)),
  });
  process.exitCode = exitCodeOf(report, flags);
}
