import type { JsonObject } from "@mcp-trust/core";
import { type Handler, sendJson } from "./server.ts";

/** A valid way to pay. */
export const OPTION = {
  scheme: "exact",
  network: "eip155:84532",
  asset: "0xa55e7",
  amount: "1000",
  payTo: "0x5e11e4",
  maxTimeoutSeconds: 60,
};

/** An x402 version 2 paywall. It reads `option` at each request. */
export function paywall(option: JsonObject): Handler {
  return (call) => {
    const challenge = { x402Version: 2, resource: { url: call.url.href }, accepts: [option] };
    sendJson(call, 402, {}, { "payment-required": btoa(JSON.stringify(challenge)) });
  };
}
