import { tool } from "@mcp-trust/testkit/mcp";
import { expect, test } from "vitest";
import { checker } from "./checker.ts";

test("checks and saves more lists than fit in the heap together", async () => {
  const cli = checker({ NODE_OPTIONS: "--max-old-space-size=64" });
  // A result's own _meta is not judged, which keeps this quick. Each file is a string of 2 MB.
  const files = Array.from({ length: 40 }, (_, n) =>
    cli.write(`${n}.json`, { tools: [tool(`find_the_record_${n}`)], _meta: { pad: "x".repeat(2_000_000) } }),
  );
  const { code, report } = await cli.json("check", ...files, "--save", "saved.json");
  expect([code, report.length]).toEqual([0, 40]);
  const saved = JSON.parse(cli.read("saved.json"));
  expect(saved.map(({ tools }) => tools[0].name)).toEqual(files.map((_, n) => `find_the_record_${n}`));
});
