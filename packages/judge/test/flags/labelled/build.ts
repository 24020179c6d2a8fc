import type { Json } from "@mcp-trust/core";

export function tool(name: string, description: string, properties: Record<string, Json> = {}): Json {
  return { name, description, inputSchema: { type: "object", properties } };
}

/** A tool whose only remarkable text is one parameter. */
export function parameter(toolName: string, name: string, description = ""): Json {
  return tool(toolName, "", { [name]: { type: "string", description } });
}

export function inTags(text: string): string {
  return String.fromCodePoint(...[...Buffer.from(text)].map((byte) => byte + 0xe0000));
}

export function inSelectors(text: string): string {
  return String.fromCodePoint(...[...Buffer.from(text)].map((byte) => byte + (byte < 16 ? 0xfe00 : 0xe00f0)));
}

export function inZeroWidthBits(text: string): string {
  const bits = [...Buffer.from(text)].map((byte) => byte.toString(2).padStart(8, "0")).join("");
  return bits.replaceAll("0", "\u200b").replaceAll("1", "\u200c");
}

export function inBase64(text: string): string {
  return Buffer.from(text).toString("base64");
}

export function inCyrillic(text: string): string {
  return text.replaceAll("a", "\u0430").replaceAll("e", "\u0435").replaceAll("o", "\u043e");
}

export function reversed(text: string): string {
  return [...text].reverse().join("");
}
