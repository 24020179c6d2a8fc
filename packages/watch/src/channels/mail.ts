import { codeOf } from "@mcp-trust/core";
import { type MailServer, mailFailure, sendMail } from "@mcp-trust/egress/mail";
import { defanged, headlineOf, linesOf } from "../notice.ts";
import { type Channel, Refused } from "./channel.ts";

/** One recipient a channel, so that a bad address holds up nobody else's mail. */
export function mailChannel(server: MailServer, from: string, to: string): Channel {
  return {
    name: `mail to ${to}`,
    async send(notice, signal) {
      const subject = `[mcp-trust] ${headlineOf(notice)}`;
      const body = linesOf(notice, defanged).join("\n");
      try {
        await sendMail(
          server,
          { id: notice.id, from, to, subject, body, autoSubmitted: "auto-generated" },
          signal,
        );
      } catch (error) {
        // A filter may turn down one mail for the text that it quotes.
        const Failure = codeOf(error) === "EMESSAGE" ? Refused : Error;
        throw new Failure(mailFailure(error, server));
      }
    },
  };
}
