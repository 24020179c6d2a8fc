import { visible } from "@mcp-trust/core";
import { URLS_PER_HOST } from "../limits.ts";
import type { Letter } from "./wording.ts";

/** A listed host that a mail asks to keep. */
export interface Stay {
  host: string;
  urls: string[];
  /** The page of the same sender's open request for it. Nobody else may learn that address. */
  ownKey: string | null;
  isHeldByOthers: boolean;
}

function heading({ host, urls }: Stay): string[] {
  return [host, ...urls.slice(0, URLS_PER_HOST).map((url) => `  ${visible(url)}`)];
}

export function staySection(stay: Stay, publicUrl: string | null): string {
  const { host, ownKey, isHeldByOthers } = stay;
  const link = (path: string): string => `\n  ${publicUrl ?? ""}/trust/optout/${path}`;
  const form = `?${new URLSearchParams({ target: host })}`;
  return [
    ...heading(stay),
    "We read your mail as a wish to stay listed, so we opened no request for this.",
    ownKey &&
      `Your earlier request still stands, since a mail can be forged. Withdraw it here:${link(ownKey)}`,
    isHeldByOthers &&
      "A request from another address still stands. Its sender has a link that withdraws it, " +
        `or you can end it by proving control of the host:${link(`${form}&direction=in`)}`,
    `To leave after all, send us a mail with nothing but the URL, or go to${link(form)}`,
  ]
    .filter(Boolean)
    .join("\n");
}

export function stayReply(stays: Stay[], publicUrl: string | null): Letter {
  const sections = stays.map((stay) => staySection(stay, publicUrl));
  const unnamed =
    "We read your mail as a wish to stay listed, so we opened no request. It names no listed server. " +
    "To leave after all, send us a mail with nothing but the URL.";
  return {
    subject: "Your mail to the MCP Trust Index",
    body: [
      ...(sections.length > 0 ? sections : [unnamed]),
      'To dispute a report, add a note to it or have a fix noticed sooner, see "Is something wrong?" on that report.',
    ].join("\n\n"),
  };
}

export function complaintLetter(stays: Stay[], sender: string | null): Letter {
  return {
    subject: "A mail to the opt-out mailbox asks to stay listed",
    body: [
      `It is from ${sender ?? "nobody we can answer"}, and may dispute a report. Please read it in the mailbox.`,
      ...stays.map((stay) =>
        [
          ...heading(stay),
          stay.ownKey || stay.isHeldByOthers
            ? "An earlier request still stands. `mcp-trust optout reject HOST_OR_URL` ends it."
            : "No request was opened.",
        ].join("\n"),
      ),
      "A From address proves nothing. If it does mean to leave, `mcp-trust optout add HOST` excludes the host.",
    ].join("\n\n"),
  };
}
