import type { Flag } from "@mcp-trust/judge";
import { type Content, type Here, html } from "./markup.ts";
import { siteAddress } from "./site-address.ts";

/** A link to where this index takes disputes, filled in for the page at `path`. Null if it has no such place. */
export function disputeLink({ settings }: Here, path: string, flag?: Flag): Content {
  if (!settings.disputeUrl) return null;
  const url = new URL(settings.disputeUrl);
  url.searchParams.set("report", (siteAddress(settings) ?? "") + path);
  if (flag) {
    url.searchParams.set("flag", flag.kind);
    url.searchParams.set("hash", flag.toolHash);
  }
  return html`<a href="${url.href}" rel="nofollow">Dispute this ${flag ? "flag" : "report"}</a>`;
}
