import { parseNetwork } from "@mcp-trust/egress";
import { send } from "@mcp-trust/testkit/server";
import { serveInTest } from "@mcp-trust/testkit/test-server";
import { expect, test } from "vitest";
import { deliver, enqueue, slackChannel, webhookChannel } from "../src/index.ts";
import { defanged, noticeOf } from "../src/notice.ts";
import { emptyState } from "../src/state.ts";

const egress = { onlyNet: [parseNetwork("127.0.0.1/32")], userAgent: "test" };
const { signal } = new AbortController();
const about = (name) => ({ name, url: `https://${name}.example/mcp` });
const notice = (type, name, more = {}) =>
  noticeOf(type, about(name), { severity: "breaking", sentence: `${type} ${name}`, ...more });

async function receiver(handler) {
  const server = await serveInTest(handler);
  return { log: server.log, url: new URL(server.url("/hook/s3cret")), egress, timeoutMs: 5000 };
}

test("a refused notice holds back only its server's recovery, and no other channel", async () => {
  let isPicky = true;
  const hook = await receiver((call) => send(call, isPicky && call.body.includes("down a") ? 500 : 204));
  const chat = await receiver((call) => send(call, 200));
  const channels = [webhookChannel(hook, "whsec_c2VjcmV0"), slackChannel(chat)];
  const state = emptyState();
  enqueue(
    state,
    [notice("down", "a"), notice("down", "b"), notice("recovered", "a"), notice("changed", "a")],
    channels,
  );
  const sent = () => hook.log.splice(0).map(({ rpc }) => rpc.data.sentence);

  expect(await deliver(state, channels, () => {}, signal)).toEqual([
    "webhook has yet to take 2 notices: it answers HTTP 500",
  ]);
  expect(sent()).toEqual(["down a", "down b", "changed a"]);
  expect(await deliver(state, [], () => {}, signal)).toEqual([expect.stringContaining("was not given it")]);
  isPicky = false;
  expect(await deliver(state, channels, () => {}, signal)).toEqual([]);
  expect([sent(), chat.log.length, state.outbox]).toEqual([["down a", "recovered a"], 4, []]);
});

test.each([
  ["0", 3, 0],
  ["3600", 1, 2],
])("a 429 with Retry-After %s takes %i requests and leaves %i notices", async (seconds, requests, left) => {
  const chat = await receiver((call) =>
    send(call, chat.log.length === 1 ? 429 : 200, "", { "retry-after": seconds }),
  );
  const [state, channels] = [emptyState(), [slackChannel(chat)]];
  enqueue(state, [notice("down", "a"), notice("down", "b")], channels);
  await deliver(state, channels, () => {}, signal);
  expect([chat.log.length, state.outbox.length]).toEqual([requests, left]);
});

test("a server's text cannot mention, link or leave the code block in Slack, and stays short", async () => {
  const chat = await receiver((call) => send(call, 200));
  const sentence = "``` <!channel> @here <https://evil.example|docs> &lt;\n```";
  const change = { severity: "review", sentence, words: [{ op: "added", text: "x".repeat(1e6) }] };
  await slackChannel(chat).send(
    notice("changed", "a", { sentence, changes: Array(500).fill(change) }),
    signal,
  );
  const { text } = chat.log[0].rpc;
  expect(text).not.toMatch(/[<>@]|evil\.example|:\/\/evil/);
  expect([text.split("```").length, text.length < 4000, text]).toEqual([
    3,
    true,
    expect.stringContaining("and 495 more changes"),
  ]);
});

test.each([
  ["see https://a.example/x", "see https[:]//a[.]example/x"],
  ["www.a.example, 10.0.0.1 or me@a.example", "www[.]a[.]example, 10[.]0[.]0.1 or me[at]a[.]example"],
  ["пример.рф", "пример[.]рф"],
  ["It costs 1.5 now. Then more.", "It costs 1.5 now. Then more."],
])("%s is defanged", (text, expected) => {
  expect(defanged(text)).toBe(expected);
});

test.each([undefined, "", "whsec_", "not base64!"])("the secret %j is refused", (secret) => {
  expect(() => webhookChannel({}, secret)).toThrow("MCP_TRUST_WEBHOOK_SECRET");
});
