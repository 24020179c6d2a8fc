import { officialSdk } from "@mcp-trust/testkit/official-sdk";
import { expect, test } from "vitest";
import { probe, probeUrl } from "./helpers.ts";
import { openSessions, register, sse, stateful, stateless } from "./sdk-servers.ts";

test.each([
  ["1.x, stateful", stateful, "legacy", "2025-11-25"],
  ["1.x, stateless", stateless, "legacy", "2025-11-25"],
  ["1.x, HTTP+SSE", sse, "sse", "2025-11-25"],
  ["2.x, both eras", officialSdk(register), "modern", "2026-07-28"],
  ["2.x, modern only", officialSdk(register, "reject"), "modern", "2026-07-28"],
])("a server on SDK %s is live", async (_, handler, dialect, protocolVersion) => {
  const first = await probe(handler);
  const second = await probeUrl(first.url, {
    target: { dialect, toolsDigest: first.hashed.digest, metadataDigest: first.metadata.digest },
  });
  for (const seen of [first, second]) {
    expect([seen.state, seen.list.tools[0].name]).toEqual(["live", "tides"]);
    expect(seen.handshake).toMatchObject({ dialect, protocolVersion, serverInfo: { version: "1.0.0" } });
    expect(seen.verdict.findings.filter(({ level }) => level !== "info")).toEqual([]);
  }
  await expect.poll(() => openSessions.size).toBe(0);
});
