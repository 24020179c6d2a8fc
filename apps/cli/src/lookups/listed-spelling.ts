import { differenceOf, typedUrl } from "@mcp-trust/core";
import { notice } from "../formats/output.ts";

/** Tells the user when the findings about listings are those of another spelling of their URL. */
export function noteSpelling(url: string, listed: string): void {
  const difference = differenceOf([{ shown: url }], listed);
  if (difference)
    notice(
      `${typedUrl(url)?.shown}: it is listed under a URL that differs by ${difference}. That listing is used.`,
    );
}
