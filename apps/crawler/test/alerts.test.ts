import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { hasPromtool } from "@mcp-trust/testkit/services";
import { expect, test } from "vitest";

const INFRA = fileURLToPath(new URL("../../../infra", import.meta.url));

test.skipIf(!hasPromtool).each(["check rules alerts.yml alerts-optout.yml", "test rules alerts.test.yml"])(
  "promtool %s",
  (command) => {
    const { status, stdout, stderr } = spawnSync("promtool", command.split(" "), {
      cwd: INFRA,
      encoding: "utf8",
    });
    expect(status, stdout + stderr).toBe(0);
  },
);
