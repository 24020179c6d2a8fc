import { defanged, headlineOf, linesOf, type Notice } from "../notice.ts";
import type { Channel } from "./channel.ts";
import { postJson, type Receiver } from "./post.ts";

/** Slack reads `<…>` as a link or a mention, and a backtick could end the code span or block. */
function escaped(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("`", "'");
}

function messageFor(notice: Notice): string {
  const lines = linesOf(notice, defanged).map(escaped);
  return [`\`${escaped(headlineOf(notice))}\``, "```", ...lines, "```"].join("\n");
}

export function slackChannel(receiver: Receiver): Channel {
  return {
    name: "slack",
    send(notice, signal) {
      const message = { text: messageFor(notice), unfurl_links: false, unfurl_media: false };
      return postJson(receiver, { body: JSON.stringify(message) }, signal);
    },
  };
}
