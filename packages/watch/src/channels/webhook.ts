import { createHmac } from "node:crypto";
import { SECOND, UsageError } from "@mcp-trust/core";
import type { Channel } from "./channel.ts";
import { postJson, type Receiver } from "./post.ts";

const SECRET = /^(?:whsec_)?((?:[a-z\d+/]{4})*(?:[a-z\d+/]{2}==|[a-z\d+/]{3}=|[a-z\d+/]{4}))$/i;

function signingKey(secret: string | undefined): Buffer {
  const [, base64] = SECRET.exec(secret?.trim() ?? "") ?? [];
  if (base64) return Buffer.from(base64, "base64");
  const example = 'echo "whsec_$(openssl rand -base64 32)"';
  throw new UsageError(
    `--webhook needs a key in base64 in MCP_TRUST_WEBHOOK_SECRET. This makes one: ${example}`,
  );
}

/** Signs as Standard Webhooks has it. A repeat keeps its id and gets a new time, which receivers check. */
export function webhookChannel(receiver: Receiver, secret: string | undefined): Channel {
  const key = signingKey(secret);
  return {
    name: "webhook",
    send({ id, ...payload }, signal) {
      const body = JSON.stringify(payload);
      const sentAt = String(Math.floor(Date.now() / SECOND));
      const signature = createHmac("sha256", key).update(`${id}.${sentAt}.${body}`).digest("base64");
      const headers = {
        "webhook-id": id,
        "webhook-timestamp": sentAt,
        "webhook-signature": `v1,${signature}`,
      };
      return postJson(receiver, { body, headers }, signal);
    },
  };
}
