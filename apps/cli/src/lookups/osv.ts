import { holdsNoPublicAddress } from "@mcp-trust/egress/addresses";
import { OFFICIAL_OSV } from "@mcp-trust/sources";
import type { Settings } from "../command-line/settings.ts";

/** The guard would refuse the official service, but only after looking up its name. */
export function osvOf({ osv, onlyNet }: Settings): string | null {
  return osv ?? (holdsNoPublicAddress(onlyNet) ? null : OFFICIAL_OSV);
}
