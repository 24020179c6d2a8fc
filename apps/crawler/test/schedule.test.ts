import { HOUR, pause } from "@mcp-trust/core";
import { expect, test, vi } from "vitest";
import { localRunner } from "../src/schedule/local-runner.ts";
import { Wakeup } from "../src/schedule/wakeup.ts";

test.each(["before", "during"])("a wake %s a sleep ends that sleep and no other", async (when) => {
  const wakeup = new Wakeup();
  if (when === "before") wakeup.wake();
  const first = wakeup.sleep(HOUR);
  if (when === "during") wakeup.wake();
  await first;
  const second = wakeup.sleep(HOUR).then(() => "woke");
  expect(await Promise.race([second, pause(20).then(() => "asleep")])).toBe("asleep");
  wakeup.wake();
});

test("the local runner has room for what it can start, and none while its handler rests", async () => {
  const finish = new Map();
  const handle = ({ host }) => new Promise((done) => finish.set(host, done));
  const [resting, onDone] = [vi.fn(() => null), vi.fn()];
  const runner = localRunner({ handle, resting }, 3, onDone);
  await runner.submit([{ host: "a.test" }, { host: "b.test" }]);
  expect(await runner.room()).toEqual({ free: 1, hosts: ["a.test", "b.test"] });
  await expect.poll(() => finish.size).toBe(2);
  finish.get("a.test")();
  await expect.poll(() => onDone.mock.calls.length).toBe(1);
  expect(await runner.room()).toEqual({ free: 2, hosts: ["b.test"] });
  resting.mockReturnValue(Promise.resolve());
  expect((await runner.room()).free).toBe(0);
});
