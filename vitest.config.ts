import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{apps,packages}/*/test/**/*.test.ts"],
    // The library reads these, and a test must not reach the proxy of the machine that runs it.
    env: { HTTP_PROXY: "", HTTPS_PROXY: "", http_proxy: "", https_proxy: "" },
    globalSetup: "packages/testkit/src/global-setup.ts",
    // Most tests wait on other processes, so two at a time pay off even on two cores.
    maxWorkers: 2,
    testTimeout: 120_000,
    expect: { poll: { timeout: 40_000, interval: 100 } },
    hookTimeout: 90_000,
  },
});
