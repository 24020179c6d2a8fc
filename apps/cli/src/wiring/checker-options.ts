import { Credentials, loginFilePath, type MeasureOptions, splitHeader } from "@mcp-trust/engine";
import type { CredentialFlags } from "../command-line/credential-options.ts";
import type { Settings } from "../command-line/settings.ts";
import { probeOptions } from "./probe-options.ts";

/**
 * For a command that has `withCredentialOptions`. `inputs` are the targets as typed, and `targets`
 * the very objects that will be measured. It throws for a mistake, before anything is sent.
 */
export function checkerOptions(
  settings: Settings,
  flags: CredentialFlags,
  inputs: string[],
  targets: readonly object[],
): MeasureOptions {
  const { header = [], configHeaders, allowEnv, login, requireTools } = flags;
  const { env } = process;
  const loginFile = login ? loginFilePath(env) : undefined;
  const request = { headers: header.map(splitHeader), inputs, configHeaders, allowEnv, loginFile, env };
  return { ...probeOptions(settings), credentials: new Credentials(request, targets), requireTools };
}
