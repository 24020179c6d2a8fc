import type { JsonObject } from "@mcp-trust/core";
import { expect, test } from "vitest";
import { cardChanges } from "../../src/changes/index.ts";
import { HOSTILE, summary } from "./support.ts";

const URL = "https://agent.example/a2a";
const forecast = { id: "forecast", name: "Forecast", description: "Tells the weather", tags: ["a", "b"] };
const alerts = { id: "alerts", name: "Alerts" };
const oauth = (tokenUrl: string): JsonObject => ({
  type: "oauth2",
  flows: { clientCredentials: { tokenUrl } },
});
const key = { type: "apiKey", in: "header", name: "X-Key" };

const common = {
  name: "Weather",
  version: "1.0.0",
  defaultInputModes: ["text/plain"],
  capabilities: { streaming: true },
  skills: [forecast, alerts],
  signatures: [{ protected: "e30", signature: "AAAA" }],
};
const card: JsonObject = {
  ...common,
  url: URL,
  securitySchemes: { key, oauth: oauth("https://id.example/token") },
  security: [{ key: [] }],
};

test.each<[string, JsonObject, string]>([
  ["nothing", {}, ""],
  ["re-signing", { signatures: [{ protected: "e30", signature: "BBBB" }] }, "cosmetic signature_changed"],
  ["no signature", { signatures: [] }, "wording signature_changed"],
  ["skill order", { skills: [alerts, forecast] }, "cosmetic schema_restated"],
  ["tag order", { skills: [{ ...forecast, tags: ["b", "a"] }, alerts] }, "cosmetic other_change"],
  ["a skill's text", { skills: [{ ...forecast, description: "Guesses" }, alerts] }, "wording text_changed"],
  ["a new skill", { skills: [forecast, alerts, { id: "tides" }] }, "additive skill_added"],
  [
    "a skill that pays",
    { skills: [forecast, alerts, { id: "s3", name: "Make payment" }] },
    "review skill_added",
  ],
  ["a lost skill", { skills: [alerts] }, "breaking skill_removed"],
  ["a hostile text", { description: HOSTILE }, "review flag_raised, wording text_changed"],
  ["the version", { version: "1.0.1" }, "wording other_change"],
  ["another host", { url: "https://other.example/a2a" }, "review endpoint_changed"],
  ["another path", { url: `${URL}/v2` }, "breaking endpoint_changed"],
  ["another transport", { preferredTransport: "GRPC" }, "breaking endpoint_changed"],
  [
    "the main URL repeated",
    { additionalInterfaces: [{ url: URL, transport: "JSONRPC" }] },
    "cosmetic schema_restated",
  ],
  [
    "one more interface",
    { additionalInterfaces: [{ url: URL, transport: "GRPC" }] },
    "additive endpoint_changed",
  ],
  [
    "another host put first",
    { supportedInterfaces: [{ url: "other.example:443", protocolBinding: "GRPC" }] },
    "review endpoint_changed, additive endpoint_changed",
  ],
  [
    "another token host",
    { securitySchemes: { key, oauth: oauth("https://b.example/token") } },
    "review auth_changed",
  ],
  ["a lost scheme", { securitySchemes: { key } }, "breaking auth_changed"],
  ["another requirement", { security: [{ oauth: ["read"] }] }, "breaking auth_changed"],
  ["one more way in", { security: [{ key: [] }, { oauth: [] }] }, "additive auth_changed"],
  ["no requirement", { security: [] }, "additive auth_changed"],
  ["a lost capability", { capabilities: {} }, "breaking capability_changed"],
  ["a lost input mode", { defaultInputModes: ["image/png"] }, "breaking capability_changed"],
])("%s", (_, edit, is) => {
  expect(summary(cardChanges(card, { ...card, ...edit }))).toBe(is);
});

test("moving a card from 0.3 to the 1.0 layout only restates it", () => {
  const moved = {
    ...common,
    supportedInterfaces: [{ url: URL, protocolBinding: "JSONRPC" }],
    securitySchemes: { key: { apiKeySecurityScheme: { location: "header", name: "X-Key" } } },
    securityRequirements: [{ schemes: { key: { list: [] } } }],
  };
  expect(summary(cardChanges({ ...card, securitySchemes: { key } }, moved))).toBe("cosmetic schema_restated");
});
