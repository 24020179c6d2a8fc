import { send, serve } from "@mcp-trust/testkit/server";
import { expect, onTestFinished, test, vi } from "vitest";
import { Uplink } from "../src/status/uplink.ts";
import { crawlerOn } from "./rig.ts";

const slowly = (call) => {
  setTimeout(() => send(call, 200), 6000);
  vi.advanceTimersByTime(5000);
};

test.each([
  ["answers in 6 s", slowly, null],
  ["hangs up", ({ res }) => res.destroy(), expect.stringMatching(/closed/)],
  ["asks us to sign in", (call) => send(call, 511), expect.stringMatching(/sign in/)],
])("the outage when the control URL %s", async (_, handler, outage) => {
  const control = await serve(handler);
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => [vi.useRealTimers(), control.close()]);
  const db = { write: async () => {} };
  const uplink = new Uplink(crawlerOn(db, { controlUrl: control.url("/", "127.0.0.1") }));
  expect(await uplink.check()).toEqual(outage);
});
