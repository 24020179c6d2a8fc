import type { Operation } from "@mcp-trust/store";

/** The site's root as the settings give it, with a slash at its end. */
export function siteAddress({ exportUrl, publicUrl }: Operation): string | null {
  return exportUrl ? `${exportUrl}/` : publicUrl && `${publicUrl}/trust/`;
}
